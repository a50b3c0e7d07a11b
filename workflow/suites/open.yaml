# Every open dataset, at sizes that a CPU can train. These are the published runs, so a setting
# whose default has changed since they were made is written out.
#
# `&name` names a group of settings where it is first used, and `<<: *name` uses it again.
# A key beside `<<` replaces the group's, and in `<<: [*a, *b]` the keys of `a` replace those of `b`.

suites:
  open:
    # The primary tests. A dataset's first treatment gives its answer, at a margin of one point.
    # That is the quick test with its defaults, on the official test set, wherever it can be run.
    semeval-kernel: &quick-test {dataset: semeval, variant: default, runs: [kernel], treatment: kernel}
    zh-literature-kernel: {<<: *quick-test, dataset: zh-literature}
    ewt-src-kernel: {<<: *quick-test, dataset: ewt-src}
    gum-nel-kernel: {<<: *quick-test, dataset: gum-nel}
    gum-coref-kernel: {<<: *quick-test, dataset: gum-coref}
    sst5-kernel: {<<: *quick-test, dataset: sst5}
    thucnews-10k-kernel: {<<: *quick-test, dataset: thucnews-10k}
    qqp-10k-kernel: {<<: *quick-test, dataset: qqp-10k}
    atec-20k-kernel: {<<: *quick-test, dataset: atec-20k}
    movie-scale-kernel: {<<: *quick-test, dataset: movie-scale}
    mams-kernel: {<<: *quick-test, dataset: mams}
    ddi-kernel: {<<: *quick-test, dataset: ddi}
    # With balanced classes, two points of Matthews correlation are one of accuracy.
    cola-kernel: {<<: *quick-test, dataset: cola, margin: 2}
    arts-kernel: {<<: *quick-test, dataset: arts}
    paws-kernel: {<<: *quick-test, dataset: paws}
    germeval-kernel: {<<: *quick-test, dataset: germeval}
    sick-nl-kernel: {<<: *quick-test, dataset: sick-nl}
    ewt-srl-parsed: # the quick test does not serve SRL
      dataset: ewt-srl
      variant: parsed
      runs: [gcn-sib]
      treatment: gcn-sib
      settings: {seeds: [1, 2, 3], parser: corenlp-constituents, words: transformer, projection_size: 96,
        node_size: 64, tag_size: 16, tree_layers: 3, head_size: 64, dropout: 0.1, lr: 0.006, batch_size: 48,
        batch_tokens: 30000, epochs: 60, patience: 4, decay_patience: 2, bfloat16: true}

    # The baselines that the quick test must beat, where no experiment below has them on the same splits.
    mams-baselines: &baselines {dataset: mams, variant: official, runs: [majority, linear]}
    ddi-baselines: {<<: *baselines, dataset: ddi, settings: {class_weights: 0.5, threshold: true}}
    cola-baselines: {<<: *baselines, dataset: cola}
    arts: {runs: [majority, linear]}
    paws: {runs: [majority, linear]}
    germeval: {runs: [majority, linear]}
    sick-nl: {runs: [majority, linear]}

    # Secondary: the quick test over a frozen MiniLM, which is multilingual outside English.
    semeval-frozen: &frozen
      dataset: semeval
      variant: frozen
      runs: [kernel]
      settings: {words: transformer}
    zh-literature-frozen: {<<: *frozen, dataset: zh-literature}
    ewt-src-frozen: {<<: *frozen, dataset: ewt-src}
    gum-nel-frozen: {<<: *frozen, dataset: gum-nel}
    gum-coref-frozen: {<<: *frozen, dataset: gum-coref}
    sst5-frozen: {<<: *frozen, dataset: sst5}
    thucnews-10k-frozen: {<<: *frozen, dataset: thucnews-10k}
    qqp-10k-frozen: {<<: *frozen, dataset: qqp-10k}
    atec-20k-frozen: {<<: *frozen, dataset: atec-20k}
    movie-scale-frozen: {<<: *frozen, dataset: movie-scale}
    mams-frozen: {<<: *frozen, dataset: mams}
    ddi-frozen: {<<: *frozen, dataset: ddi}
    cola-frozen: {<<: *frozen, dataset: cola}
    arts-frozen: {<<: *frozen, dataset: arts}
    paws-frozen: {<<: *frozen, dataset: paws}
    germeval-frozen: {<<: *frozen, dataset: germeval}
    sick-nl-frozen: {<<: *frozen, dataset: sick-nl}

    # Secondary: how good must the parser be? The word vectors stay those of en_core_web_lg.
    semeval-parsers: &parsers
      dataset: semeval
      variant: default
      runs: [kernel]
      settings: {vary: {parser: [spacy-en-sm, spacy-en-trf, corenlp]}}
    arts-parsers: {<<: *parsers, dataset: arts}

    # Secondary: the default network on SemEval, trained until its dev score stops improving.
    semeval-plateau:
      dataset: semeval
      variant: plateau
      runs: [depgcn-ex]
      treatment: depgcn-ex
      # Beside the seeds stand the defaults that this corpus's size and skewed classes give.
      settings: {seeds: [1, 2, 3, 4, 5], hidden_size: 64, class_weights: 0.5, threshold: true}

    # The papers' models, and the other tests of networks.
    semeval:
      runs: [majority, linear, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex, depgcn-ex+sch, depgcn-ex+joint,
        htnn, htnn+sch]
      settings:
        <<: &semeval
          <<:
            - &english {parser: spacy-en, vectors: spacy-en, freeze_embeddings: true, vector_scale: null}
            - &whole-tree {prune: null, arc_labels: false}
            - &plain-relations {hidden_layer: false, overlap: false}
            # A constant rate, no early stop, no allowance for skewed classes, and no arc labels.
            - &plain {lr_decay: 1.0, decay_patience: 1, patience: null, batch_size: 50, keep_best: 5,
              class_weights: 0.0, threshold: false, bfloat16: true, arc_labels: false}
          seeds: [1, 2, 3]
          hidden_size: 100
          dropout: 0.5
          lr: 0.002
          epochs: 16
        node_size: 128
        tag_size: 32
        tree_layers: 3
    semeval-pruned:
      dataset: semeval
      variant: pruned
      runs: [depgcn-ex]
      treatment: depgcn-ex
      settings:
        <<: [&pruned {prune: 1, keep_between: false, hidden_layer: true, head_size: 256}, *semeval]
        seeds: &five [1, 2, 3, 4, 5]
        threshold: true
        hidden_size: 64
        dropout: 0.4
        lr: 0.005
        linear_decay: true
        epochs: 12
    semeval-random-trees:
      dataset: semeval
      variant: random-trees
      control_of: default
      runs: [depgcn-ex, depgcn-ex+sch]
      settings: {<<: *semeval, trees: random}
    semeval-trials:
      dataset: semeval
      variant: trials
      runs: [depgcn-ex, depgcn-ex+joint]
      settings:
        <<: &semeval-trials
          <<: [*english, *whole-tree, *plain-relations, *plain]
          hidden_size: 64
          dropout: 0.3
          linear_decay: true
          epochs: 12
        search: &rates {lr: [0.0025, 0.005, 0.01]}
    semeval-trials-sch:
      dataset: semeval
      variant: trials
      runs: [depgcn-ex+sch]
      # At CE's best rate. Under 1% of training margins reach a delta of 1.
      settings: {<<: *semeval-trials, lr: 0.01, search: &deltas {delta: [0.01, 0.1, 0.3]}}
    semeval-searched: # the trials' winners
      dataset: semeval
      variant: searched
      runs: [depgcn-ex, depgcn-ex+sch]
      claims: true
      settings: {<<: *semeval-trials, seeds: *five, lr: 0.01, delta: 0.1}
    semeval-searched-joint:
      dataset: semeval
      variant: searched
      runs: [depgcn-ex+joint]
      claims: true
      settings: {<<: *semeval-trials, seeds: *five, lr: 0.005}
    semeval-minilm:
      dataset: semeval
      variant: minilm
      runs: [depgcn-ex]
      settings:
        <<:
          - &fine-tuning {<<: *plain, finetune: true, transformer: &minilm sentence-transformers/all-MiniLM-L6-v2,
            keep_best: 2, batch_size: 32, batch_tokens: 2048, lr: 0.001, warmup: 0.1,
            linear_decay: true, clip: 1.0, dropout: 0.1}
          - *pruned
        parser: spacy-en
        seeds: *five
        controls: [none, local]
        arc_labels: false
        overlap: false
        threshold: true
        epochs: 5
    semeval-bert:
      dataset: semeval
      variant: bert
      runs: [pooling]
      settings: {<<: [*fine-tuning, *plain-relations], parser: spacy-en, transformer: google-bert/bert-base-uncased,
        node_size: 128, threshold: true, epochs: 3}

    zh-literature:
      runs: [majority, linear, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex, depgcn-ex+sch]
      settings:
        <<:
          - &literature
            <<:
              - &chinese {parser: spacy-zh, vectors: spacy-zh, freeze_embeddings: false, vector_scale: 0.35}
              - *plain-relations
              - *plain
            units: characters
            freeze_embeddings: true
            bottleneck: 128
            hidden_size: 64
            dropout: 0.2
            word_dropout: 0.1
            epochs: 12
          - *whole-tree
        seeds: [1, 2, 3]
        lr: 0.002
    zh-literature-htnn:
      dataset: zh-literature
      variant: default
      runs: [htnn, htnn+sch]
      settings: {<<: [*literature, &small-nodes {node_size: 64, tag_size: 16, tree_layers: 3}], lr: 0.002}
    zh-literature-types-and-bert:
      dataset: zh-literature
      variant: types-and-bert
      runs: [depgcn-ex+sch]
      settings: {<<: [*whole-tree, *plain-relations, *plain], parser: spacy-zh, units: characters, entities: types,
        words: transformer, transformer: google-bert/bert-base-chinese, dropout: 0.2, lr: 0.002, epochs: 12}
    zh-literature-pruned:
      dataset: zh-literature
      variant: pruned
      runs: [majority, linear, depgcn-ex]
      treatment: depgcn-ex
      settings:
        <<:
          # Larger batches, and a rate that falls to zero, reach the plateau in less time.
          - &brisk {batch_size: 128, lr: 0.005, linear_decay: true, lr_decay: 1.0}
          - *pruned
          - *literature
        seeds: *five
        folds: 5
        arc_labels: false
        batch_tokens: 20000
        class_weights: 0.3
    zh-literature-trials:
      dataset: zh-literature
      variant: trials
      runs: [depgcn-ex, depgcn-ex+joint]
      settings:
        <<: &literature-trials {<<: [*literature, *whole-tree], hidden_size: 48, bottleneck: 64, batch_size: 64,
          batch_tokens: 20000, linear_decay: true, epochs: 8, keep_best: 3}
        search: *rates
    zh-literature-trials-sch:
      dataset: zh-literature
      variant: trials
      runs: [depgcn-ex+sch]
      settings: {<<: *literature-trials, lr: 0.0025, search: *deltas}
    zh-literature-searched:
      dataset: zh-literature
      variant: searched
      runs: [depgcn-ex, depgcn-ex+sch, depgcn-ex+joint]
      claims: true
      settings: {<<: *literature-trials, seeds: *five, lr: 0.0025, delta: 0.1}
    zh-literature-paper:
      dataset: zh-literature
      variant: paper
      runs: [bilstm, depgcn-ex, depgcn-ex+sch]
      claims: true
      settings:
        <<:
          # What the SCH paper leaves out of its Table 1 comes from C-GCN (Zhang et al., 2018).
          - &sch-paper
            <<: [*chinese, *plain-relations, *plain]
            parser: corenlp
            units: characters
            hidden_size: 200
            gcn_layers: 2
            dropout: 0.5
            edge_dropout: 0.2
            word_dropout: 0.04
            optimizer: sgd
            lr: 1.0
            lr_decay: 0.9
            decay_from: 7
            decay_against: previous
            batch_tokens: 30000
            clip: 5.0
            epochs: 25
            patience: 8
            averaging: posteriors
          - *whole-tree
        seeds: [1, 2, 3]
    zh-literature-paper-induced:
      dataset: zh-literature
      variant: paper
      runs: [depgcn-in, depgcn-in+sch]
      claims: true
      settings: *sch-paper
    # What the paper leaves open, tried in the small model. The vectors and the entity tags with
    # the best mean dev score over all these runs are taken, so that both losses count alike.
    # Pruning only shows whether the context matters: the paper's model reads all of it.
    zh-literature-open-points:
      dataset: zh-literature
      variant: open-points
      runs: [depgcn-ex, depgcn-ex+sch]
      settings:
        <<: *literature-trials
        parser: corenlp
        lr: 0.0025
        averaging: posteriors
        search: {vectors: [spacy-zh, bert-zh], entities: [flag, none], prune: [null, 1]}
    zh-literature-paper-plateau: # with the trials' winners, which are spaCy's vectors and the flag
      dataset: zh-literature
      variant: paper-plateau
      runs: [depgcn-ex, depgcn-ex+sch]
      claims: true
      settings: {<<: [*sch-paper, *whole-tree], seeds: *five, epochs: 100}
    zh-literature-bert:
      dataset: zh-literature
      variant: bert
      runs: [pooling]
      # An epoch takes up to an hour of a core with bfloat16.
      settings: {<<: [*fine-tuning, *plain-relations], parser: spacy-zh, transformer: google-bert/bert-base-chinese,
        units: characters, entities: types, node_size: 64, epochs: 2, keep_best: 1}

    ewt-srl:
      runs: [majority, linear, pooling, treelstm, bi-treelstm, sentibert, gat, gcn, gat-sib, gcn-sib, htnn]
      settings:
        <<: &srl
          <<: &spans
            <<: *plain
            parser: given
            words: transformer
            transformer: *minilm
            head_size: 128
            dropout: 0.2
            lr: 0.002
            batch_size: 32
            # At a constant rate, HTNN's dev score on EWT SRL is still rising after 12 epochs.
            epochs: 16
            lr_decay: 0.5
            decay_from: 8
          node_size: 128
          tag_size: 32
          tree_layers: 3
        seeds: [1, 2, 3]
    ewt-srl-poster:
      dataset: ewt-srl
      variant: poster
      runs: [pooling, bi-treelstm, htnn]
      claims: true
      # The poster's settings, but in bfloat16, and a run ends after eight epochs without a gain.
      settings: &poster {<<: *plain, seeds: [1, 2, 3], parser: given, words: transformer,
        transformer: FacebookAI/roberta-large, projection_size: 192, tag_size: 64, node_size: 256, tree_layers: 3,
        head_size: 256, dropout: 0.2, lr: 0.002, lr_decay: 0.5, decay_patience: 3, batch_size: 64, batch_tokens: 30000,
        epochs: 40, patience: 8, averaging: best}
    ewt-srl-poster-plateau: # Pooling's dev score is still rising after the poster's 40 epochs
      dataset: ewt-srl
      variant: poster-plateau
      runs: [pooling]
      settings: {<<: *poster, epochs: 100}
    ewt-srl-sch: {dataset: ewt-srl, variant: default, runs: [htnn+sch], settings: *srl}
    ewt-srl-narrow:
      dataset: ewt-srl
      variant: narrow
      runs: [gcn-sib]
      treatment: gcn-sib
      settings:
        <<:
          - &narrow
            <<:
              - &brisk-spans {batch_size: 64, batch_tokens: 30000, lr: 0.005, warmup: 0.05, linear_decay: true,
                lr_decay: 1.0}
              - *spans
            projection_size: 96
            head_size: 64
            dropout: 0.1
            lr: 0.006
            batch_size: 48
            epochs: 10
            keep_best: 2
          - *small-nodes
        seeds: *five
    ewt-srl-no-tags:
      dataset: ewt-srl
      variant: no-tags
      runs: [pooling, treelstm, bi-treelstm, sentibert, gat, gcn, gat-sib, gcn-sib, htnn]
      claims: true
      # Pooling reads no tags, so without them the nine span encoders differ in their edges alone.
      settings: &untagged {<<: [*narrow, *small-nodes], seeds: [1, 2, 3], tag_size: 0}
    ewt-srl-tags: {dataset: ewt-srl, variant: tags, runs: [htnn], settings: {<<: *untagged, tag_size: 16}}
    ewt-srl-layers:
      dataset: ewt-srl
      variant: layers
      runs: [htnn]
      settings: {<<: *narrow, seeds: [1, 2, 3], node_size: 64, tag_size: 0, vary: {tree_layers: [1, 2]}}
    ewt-srl-aggregate-mean:
      dataset: ewt-srl
      variant: aggregate-mean
      runs: [htnn]
      settings: {<<: *untagged, aggregate: mean}
    ewt-srl-aggregate-composed:
      dataset: ewt-srl
      variant: aggregate-composed
      runs: [htnn]
      settings: {<<: *untagged, aggregate: attention-composed}
    ewt-srl-compose-paper:
      dataset: ewt-srl
      variant: compose-paper
      runs: [htnn]
      settings: {<<: *untagged, compose: paper}
    ewt-srl-noise:
      dataset: ewt-srl
      variant: noise
      control_of: no-tags
      runs: [bi-treelstm, htnn]
      settings: {<<: *untagged, vary: {corruption: [0.1, 0.25, 0.5]}}
    ewt-srl-corenlp:
      dataset: ewt-srl
      variant: corenlp
      runs: [bi-treelstm, htnn]
      settings: {<<: *untagged, parser: corenlp-constituents}
    ewt-srl-minilm:
      dataset: ewt-srl
      variant: minilm
      runs: [bi-treelstm]
      settings:
        <<: *fine-tuning
        parser: given
        node_size: 128
        tag_size: 32
        head_size: 128
        lr: 0.003
        decay_from: 8
        vary: {epochs: [6, 12]} # dev still rises after six

    ewt-src: &probes
      runs: [majority, linear, pooling, treelstm, bi-treelstm, sentibert, gat, gcn, gat-sib, gcn-sib, htnn, htnn+sch]
      settings: {<<: [*spans, *small-nodes], train_on_tiles: false}
    ewt-src-tiled:
      dataset: ewt-src
      variant: tiled
      runs: [gcn-sib]
      treatment: gcn-sib
      settings: {<<: [*narrow, *small-nodes], seeds: *five, train_on_tiles: true, head_size: 96, epochs: 8}

    gum-nel: *probes
    gum-nel-tiled: &gum-tiled
      dataset: gum-nel
      variant: tiled
      runs: [htnn]
      treatment: htnn
      settings: {<<: [*brisk-spans, *spans, *small-nodes], seeds: *five, train_on_tiles: true, epochs: 8, keep_best: 3}
    gum-coref: *probes
    gum-coref-tiled: {<<: *gum-tiled, dataset: gum-coref}

    sst5:
      runs: &text-runs [majority, linear, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex, depgcn-ex+sch, htnn, htnn+sch]
      settings:
        <<:
          - &sst5
            <<:
              - *english
              - &short-texts {<<: *plain, hidden_size: 64, dropout: 0.3, lr: 0.003, lr_decay: 0.5, decay_from: 4,
                epochs: 8}
            head_size: 256
            decay_from: 8
            epochs: 16
          - *small-nodes
    sst5-tuned:
      dataset: sst5
      variant: tuned
      runs: [depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*brisk, *sst5], seeds: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], epochs: 12}

    thucnews-10k:
      runs: [majority, linear, bilstm, depgcn-in, depgcn-in+sch, depgcn-ex+sch, htnn, htnn+sch]
      settings: {<<: [*chinese, *short-texts, *small-nodes], head_size: 256}
    thucnews-10k-treatment:
      dataset: thucnews-10k
      variant: default
      runs: [depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*chinese, *short-texts], head_size: 256, seeds: *five}

    qqp-10k:
      runs: *text-runs
      settings: {<<: [*english, *short-texts, *small-nodes], overlap: false, dropout: 0.1}
    qqp-10k-overlap:
      dataset: qqp-10k
      variant: overlap
      runs: [depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*brisk, *english, *short-texts], seeds: *five, overlap: true, threshold: true, batch_size: 64,
        word_dropout: 0.1, epochs: 10}

    atec-20k:
      runs: *text-runs
      settings: {<<: [*chinese, *short-texts, *small-nodes], overlap: false, dropout: 0.1, epochs: 12, decay_from: 8}
    atec-20k-overlap:
      dataset: atec-20k
      variant: overlap
      runs: [depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*brisk, *chinese, *short-texts], seeds: *five, units: characters, overlap: true,
        freeze_embeddings: true, bottleneck: 64, hidden_size: 100, dropout: 0.2, decay_from: 8, class_weights: 0.5,
        threshold: true}

    movie-scale:
      runs: [majority, linear, bilstm, depgcn-ex, depgcn-ex+sch]
      # On a cut-down training set, dropout 0.5 kept the dev score at the majority's.
      settings: &movies {<<: [*english, *plain], hidden_size: 32, head_size: 256, dropout: 0.1, word_dropout: 0.0,
        lr: 0.003, lr_decay: 0.5, decay_from: 8, batch_size: 16, batch_tokens: 8000, epochs: 16}
    movie-scale-tuned:
      dataset: movie-scale
      variant: tuned
      runs: [majority, linear, depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: *movies, seeds: *five, folds: 5, batch_tokens: 16000, lr: 0.005, linear_decay: true,
        lr_decay: 1.0, epochs: 6, keep_best: 3}

    mams:
      runs: [majority, linear, depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*english, *plain], seeds: *five, folds: 5, hidden_size: 64, head_size: 256, dropout: 0.5,
        lr: 0.004, linear_decay: true, batch_size: 32, epochs: 10}
    mams-minilm:
      dataset: mams
      variant: minilm
      runs: [depgcn-ex]
      settings: &fine-tuned-arms {<<: *fine-tuning, parser: spacy-en, seeds: *five, folds: 5, controls: [none, local],
        head_size: 256, epochs: 5}

    ddi:
      runs: [majority, linear, depgcn-ex]
      treatment: depgcn-ex
      settings: {<<: [*pruned, *english, *plain], seeds: *five, folds: 5, arc_labels: true, entities: mask,
        overlap: true, freeze_embeddings: false, bottleneck: 64, hidden_size: 56, feature_size: 16, dropout: 0.3,
        word_dropout: 0.1, lr: 0.004, warmup: 0.05, linear_decay: true, epochs: 10, keep_best: 4,
        majority_share: 0.35, threshold: true}

    cola:
      runs: [majority, linear, depgcn-ex]
      treatment: depgcn-ex
      margin: 2
      settings: {<<: [*english, *short-texts], seeds: *five, folds: 5, head_size: 256, dropout: 0.2, linear_decay: true,
        lr_decay: 1.0, epochs: 10, class_weights: 0.5, threshold: true}
    cola-minilm:
      dataset: cola
      variant: minilm
      runs: [depgcn-ex]
      settings: {<<: *fine-tuned-arms, decay_from: 4, class_weights: 0.5, threshold: true}
