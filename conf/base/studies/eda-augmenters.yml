title: "EDA-AREI: TF-IDF against synonym replacement"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: all
  augment.method: [tfidf, synonym]
tables:
  - name: table_vi
    title: "Table VI: augmenters"
    rows: augment.method
    columns: negatives
    metrics: [accuracy]
    against: "synonym"
    paper:
      accuracy:
        "tfidf": [0.7042, 0.7986, 0.6845, 0.6875, 0.6859, 0.6797]
        "synonym": [0.7119, 0.7914, 0.6905, 0.6902, 0.6824, 0.6848]
