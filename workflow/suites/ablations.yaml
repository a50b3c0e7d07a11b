# HTNN's ablations, on open data.

suites:
  ablations:
    ewt-srl:
      runs: [htnn]
      settings: &full
        parser: given
        words: transformer
        transformer: sentence-transformers/all-MiniLM-L6-v2
        node_size: 128
        tag_size: 64
        tree_layers: 3
        head_size: 128
        dropout: 0.2
        lr: 0.002
        batch_size: 32
        # At a constant rate, HTNN's dev score is still rising after 12 epochs.
        epochs: 16
        lr_decay: 0.5
        decay_from: 8
        decay_patience: 1
        patience: null
        keep_best: 5
        class_weights: 0.0
        threshold: false
        bfloat16: true
    ewt-srl-no-tags:
      dataset: ewt-srl
      variant: no-tags
      runs: [htnn]
      settings: {<<: *full, tag_size: 0}
    ewt-srl-tag-size-32:
      dataset: ewt-srl
      variant: tag-size-32
      runs: [htnn]
      settings: {<<: *full, tag_size: 32}
    ewt-srl-layers-1:
      dataset: ewt-srl
      variant: layers-1
      runs: [htnn]
      settings: {<<: *full, tree_layers: 1}
    ewt-srl-layers-2:
      dataset: ewt-srl
      variant: layers-2
      runs: [htnn]
      settings: {<<: *full, tree_layers: 2}
    ewt-srl-layers-4:
      dataset: ewt-srl
      variant: layers-4
      runs: [htnn]
      settings: {<<: *full, tree_layers: 4}
    ewt-srl-aggregate-mean:
      dataset: ewt-srl
      variant: aggregate-mean
      runs: [htnn]
      settings: {<<: *full, aggregate: mean}
    ewt-srl-aggregate-composed:
      dataset: ewt-srl
      variant: aggregate-composed
      runs: [htnn]
      settings: {<<: *full, aggregate: attention-composed}
    ewt-srl-compose-paper:
      dataset: ewt-srl
      variant: compose-paper
      runs: [htnn]
      settings: {<<: *full, compose: paper}
