title: "EDA-AREI: training size"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: all
  split.train_share: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
tables:
  - name: figure_3
    title: "Fig. 3: share of the training rows"
    rows: split.train_share
    columns: negatives
    plot: lines
    metrics: [accuracy]
    against: "1.0"
    paper:
      accuracy:
        "0.1": [0.6210, 0.7111, 0.5809, 0.5946, 0.5821, 0.5735]
        "1.0": [0.7119, 0.7914, 0.6905, 0.6902, 0.6824, 0.6848]
