# Synthetic corpora, on which a model that reads its trees can be right on every example, and one
# that does not cannot. They check the models and the set-up, and need no download.

suites:
  check:
    control-relation:
      runs: [majority, linear, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex, depgcn-ex+sch,
        depgcn-ex+joint, htnn, htnn+sch]
      treatment: depgcn-ex
      settings:
        <<: &tiny {embedding_size: 32, hidden_size: 24, feature_size: 8, node_size: 48, tag_size: 16,
          head_size: 48, dropout: 0.1, word_dropout: 0.0, lr: 0.01, lr_decay: 1.0, batch_size: 32,
          epochs: 10, keep_best: 5, train_on_tiles: false,
          prune: null, hidden_layer: false, arc_labels: false, overlap: false}
        seeds: [1, 2, 3]
        controls: [random]
    control-document: &texts
      runs: [majority, linear, bilstm, depgcn-ex, depgcn-ex+sch]
      settings: *tiny
    control-pair: *texts
    control-entity:
      runs: [majority, linear, pooling, gcn, htnn]
      treatment: gcn
      settings: {<<: *tiny, seeds: [1, 2, 3]}
    control-role: &spans
      runs: [majority, linear, pooling, gcn, htnn]
      settings: *tiny
    control-coref: *spans
    control-srl:
      runs: [majority, linear, pooling, gcn, htnn, htnn+sch]
      settings: *tiny
