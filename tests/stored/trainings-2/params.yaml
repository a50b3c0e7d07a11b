# Tiny trainings on two synthetic corpora. No setting is left to a default.
suite: pinned
device: cpu
tracking: {uri: null}
suites:
  pinned:
    control-relation:
      runs: [linear, bilstm, depgcn-in+sch, depgcn-ex, depgcn-ex+sch, htnn]
      settings: &tiny {seeds: [1], limit: {train: 192, dev: 40, test: 40}, folds: null, train_size: null,
        parser: given, trees: parsed, corruption: 0.0, binarize: right, units: words, entities: flag, prune: null,
        arc_labels: false, overlap: false, class_weights: 0.0, threshold: false, words: bilstm, finetune: false,
        vectors: null, extra_words: 0, embedding_size: 16, freeze_embeddings: false, vector_scale: null,
        bottleneck: null, hidden_size: 12, word_dropout: 0.04, feature_size: 4, hidden_layer: false, head_size: 16,
        train_on_tiles: false, gcn_layers: 2, edge_dropout: 0.2, sample_heads: false, window: 1000, node_size: 16,
        tag_size: 8, tree_layers: 2, compose: layernorm, aggregate: attention, delta: 1.0, dropout: 0.1,
        optimizer: adam, lr: 0.02, warmup: 0.0, linear_decay: false, lr_decay: 1.0, decay_patience: 1, decay_from: 1,
        decay_against: best, epochs: 2, patience: null, batch_size: 16, batch_tokens: 6000, majority_share: 1.0,
        accumulation: 1, clip: 5.0, pooled_l2: 0.0, bfloat16: false, keep_best: 2}
    control-role:
      runs: [pooling, gcn, htnn+sch]
      settings: {<<: *tiny, one_label: false, epochs: 6}
datasets:
  control-relation: {task: relation, format: control, metric: macro-f1}
  control-role: {task: role, format: control, metric: span-f1}
