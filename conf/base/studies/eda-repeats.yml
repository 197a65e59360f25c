title: "EDA-AREI: six repeats"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: [threshold_0.5]
  method: [Bi-LSTM, EDA-AREI]
  seed: [0, 1, 2, 3, 4, 5]
tables:
  - name: table_xii
    title: "Table XII: analysis of variance and effect size"
    kind: repeats
    rows: method
    metrics: [accuracy, f1, auc]
    against: Bi-LSTM
    paper:  # mean, variance, p-value, effect size
      accuracy: {EDA-AREI: [0.7085, 0.03e-4, 0.0034, 0.7400], Bi-LSTM: [0.6984, 0.39e-4]}
      f1: {EDA-AREI: [0.7138, 0.10e-4, 0.0310, 0.5865], Bi-LSTM: [0.6971, 2.57e-4]}
      auc: {EDA-AREI: [0.7553, 0.09e-4, 0.9949, 0.0019], Bi-LSTM: [0.7553, 0.29e-4]}
