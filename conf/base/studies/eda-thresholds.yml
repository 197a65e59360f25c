title: "EDA-AREI: per-class thresholds"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: all
  denoise.threshold: [lower_quartile, median, upper_quartile]
tables:
  - name: table_v
    title: "Table V: thresholds"
    rows: denoise.threshold
    columns: negatives
    metrics: [accuracy]
    against: "median"
    paper:
      accuracy:
        "lower_quartile": [0.7050, 0.7985, 0.6859, 0.6893, 0.6808, 0.6802]
        "median": [0.7047, 0.7993, 0.6882, 0.6959, 0.6756, 0.6761]
        "upper_quartile": [0.7061, 0.7926, 0.6833, 0.6839, 0.6821, 0.6812]
