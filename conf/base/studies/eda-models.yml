title: "EDA-AREI: four models on six negative sets"
settings: {preset: eda-arei-fast, models: [bilstm]}
grid:
  data: [reviews]
  negatives: all
  method: all
tables:
  - name: table_iv
    title: "Table IV: models"
    rows: method
    columns: negatives
    metrics: [accuracy, f1, auc]
    against: "Bi-LSTM"
    paper:
      accuracy:
        "SVM": [0.6070, 0.7290, 0.5850, 0.4655, 0.4661, 0.5530]
        "USE+SVM": [0.6810, 0.8280, 0.6780, 0.6581, 0.6549, 0.6600]
        "Bi-LSTM": [0.6910, 0.7960, 0.6780, 0.6748, 0.6741, 0.6720]
        "EDA-AREI": [0.7119, 0.7914, 0.6905, 0.6902, 0.6824, 0.6848]
      f1:
        "SVM": [0.5843, 0.7531, 0.6619, 0.5213, 0.5026, 0.4999]
        "USE+SVM": [0.6948, 0.7942, 0.6576, 0.6635, 0.6587, 0.6570]
        "Bi-LSTM": [0.6728, 0.7962, 0.6824, 0.6902, 0.6964, 0.6622]
        "EDA-AREI": [0.7130, 0.7927, 0.6993, 0.6868, 0.6813, 0.6876]
      auc:
        "SVM": [0.5827, 0.7572, 0.5478, 0.4655, 0.4661, 0.4632]
        "USE+SVM": [0.6913, 0.7934, 0.6511, 0.6581, 0.6549, 0.6536]
        "Bi-LSTM": [0.7451, 0.8503, 0.7297, 0.7320, 0.7263, 0.7203]
        "EDA-AREI": [0.7566, 0.8355, 0.7337, 0.7258, 0.7214, 0.7198]
  # null: not legible in our copy of the paper.
  - name: table_vii
    title: "Table VII: errors as shares of all test pairs"
    rows: method
    columns: negatives
    metrics: [false_positive_share, false_negative_share]
    paper:
      false_positive_share:
        "SVM": [0.2051, 0.1132, 0.3673, 0.3255, 0.3037, 0.3019]
        "USE+SVM": [0.1553, 0.1051, 0.1837, 0.1789, 0.1780, 0.1782]
        "Bi-LSTM": [0.1446, 0.1075, 0.1523, null, 0.1627, 0.1566]
        "EDA-AREI": [0.1576, 0.1251, 0.1692, 0.1588, null, null]
      false_negative_share:
        "SVM": [0.2090, 0.1294, 0.0816, 0.2090, 0.2302, 0.2345]
        "USE+SVM": [0.1489, 0.1015, 0.1652, 0.1630, 0.1670, 0.1682]
        "Bi-LSTM": [0.1593, 0.0984, 0.1690, 0.1455, 0.1646, 0.1750]
        "EDA-AREI": [0.1342, 0.0865, 0.1433, null, 0.1527, 0.1513]
