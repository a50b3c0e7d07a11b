# The main command: the papers' grids on cut-down real data, with small models and one seed.

suites:
  quick:
    semeval:
      runs: [linear, kernel, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex, depgcn-ex+sch]
      treatment: kernel
      settings:
        limit: {train: 2000, dev: 400, test: 1000}
        <<: &as-in-the-papers {prune: null, hidden_layer: false, arc_labels: false}
        hidden_size: 48
        lr: 0.006
        linear_decay: true
        lr_decay: 1.0
        epochs: 8
        batch_size: 50
        class_weights: 0.0
        threshold: false
        bfloat16: true
    ewt-srl:
      runs: [pooling, gcn, htnn]
      settings:
        limit: {train: 1000, dev: 150, test: 300}
        parser: given
        words: transformer
        projection_size: 96
        node_size: 64
        tag_size: 16
        head_size: 64
        dropout: 0.1
        lr: 0.006
        linear_decay: true
        lr_decay: 1.0
        batch_size: 16
        epochs: 6
        bfloat16: true
    # Synthetic, and needs no download.
    control-relation:
      runs: [linear, depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: *as-in-the-papers, seeds: [1, 2, 3], embedding_size: 32, hidden_size: 24,
        feature_size: 8, dropout: 0.1, word_dropout: 0.0, lr: 0.01, batch_size: 32, epochs: 10}
