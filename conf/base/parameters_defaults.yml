# Every setting with its built-in default. The task and the preset (parameters.yml) change some of them.
# To override one, copy it into conf/local/parameters.yml without the leading "# ", under its section if it has one.
# `python scripts/write_defaults.py > conf/base/parameters_defaults.yml` rewrites this file.

# encoder: "sentence-transformers/all-MiniLM-L6-v2"  # The frozen sentence encoder, which stands in for USE
# calibrate: true  # Calibrate and choose the threshold on held-out rows; else take the argmax
# duplicate_rarity: 1.0  # Calibrate for data in which duplicates are this many times rarer than in the labels
# task: "stories"  # What a pair means
# preset: null  # A paper's recipe
# input: []  # Files or folders; unset, the task's bundled sample
# output: "data/output"  # The output folder
# folds: null  # Test folds; unset, 3, or one test set if every class has 2,000 pairs
# seed: 0  # Seed of every random choice
# models: ["sift", "bilstm", "tfidf_svm", "embedding_svm", "tfidf_cosine", "embedding_cosine", "text_a_only", "text_b_only"]  # The models to compare, as a list or joined by +
# export: true  # Fit the best model on all rows and save it
# tie_negatives: false  # Draw test negatives as the training ones, as EDA-AREI does
# model: null  # Scans: a trained model's folder, to score with
# top: null  # Scans: list this many pairs, whatever their label
# since: null  # Duplicates scan: check only reports filed from this day on

# sift:
#   use_list: true  # Use each text's nearest neighbours in the whole list
#   use_meaning: false  # Use inference scores and differences in wording for similar pairs
#   use_judge: false  # Start from the bundled judge's scores for requirements
#   use_links: false  # Use what the two texts' other labelled pairs imply
#   inference: "cross-encoder/nli-MiniLM2-L6-H768"  # The inference checkpoint, by name or folder

# towers:
#   epochs: 6  # Most passes over the training rows
#   batch_size: 128  # Positive pairs per step; each is a negative for the others
#   learning_rate: 0.001  # Peak learning rate
#   weight_decay: 0.1  # AdamW's decay; 0 is plain Adam
#   decay: true  # Warm the rate up, then lower it linearly
#   patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#   temperature: 0.1  # Temperature of the contrastive loss
#   checkpoint: "sentence-transformers/all-mpnet-base-v2"  # The frozen sentence encoder, by name or folder

# bi_encoder:
#   epochs: null  # Most passes over the training rows; unset, 3, or 1 for under 2,500 positives
#   batch_size: 128  # Positive pairs per step; each is a negative for the others
#   learning_rate: 0.0002  # Peak learning rate
#   weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#   decay: true  # Warm the rate up, then lower it linearly
#   patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#   temperature: 0.07  # Temperature of the contrastive loss
#   checkpoint: "sentence-transformers/all-MiniLM-L6-v2"  # The sentence encoder to tune, by name or folder
#   max_tokens: 40  # Tokens read of each text
#   adapter_rank: null  # Train a low-rank adapter, and save only that

# cross_encoder:
#   epochs: 4  # Most passes over the training rows
#   batch_size: 16  # Rows per step
#   learning_rate: 0.0002  # Peak learning rate
#   weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#   decay: true  # Warm the rate up, then lower it linearly
#   patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#   negatives_per_positive: 10  # Train on this many negatives, half of them the hardest; null keeps all
#   checkpoint: "sentence-transformers/all-MiniLM-L6-v2"  # Any Hugging Face encoder, by name or folder
#   max_tokens: 128  # Tokens read of a pair
#   light: true  # Freeze the word embeddings and skip attention dropout, for speed
#   frozen_share: 0.67  # Share of the layers, from the lowest, left untrained
#   mark_shared_tokens: true  # Mark the tokens that both texts hold, for a checkpoint that has no head for pairs yet
#   both_orders: false  # Average an unordered pair's scores over both orders
#   swap_texts: false  # Train on an unordered pair in a random order in each epoch
#   adapter_rank: null  # Train a low-rank adapter, and save only that
#   keep_frozen_outputs: false  # Keep the frozen layers' outputs in the cache for later runs, at 50 to 150 kB a pair

# cascade:
#   screen_recall: 0.92  # Share of the validation rows' positives that must reach the judge

#   retriever:
#     epochs: 1  # Most passes over the training rows
#     batch_size: 64  # Positive pairs per step; each is a negative for the others
#     learning_rate: 0.0005  # Peak learning rate
#     weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#     decay: true  # Warm the rate up, then lower it linearly
#     patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#     temperature: 0.05  # Temperature of the contrastive loss
#     checkpoint: "sentence-transformers/all-MiniLM-L6-v2"  # The sentence encoder to tune, by name or folder
#     max_tokens: 128  # Tokens read of each text
#     adapter_rank: 12  # Train a low-rank adapter, and save only that

#   screen:
#     epochs: 1  # Most passes over the training rows
#     batch_size: 32  # Rows per step
#     learning_rate: 0.001  # Peak learning rate
#     weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#     decay: true  # Warm the rate up, then lower it linearly
#     patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#     negatives_per_positive: 3  # Train on this many negatives; null keeps all
#     checkpoint: "cross-encoder/nli-deberta-v3-xsmall"  # The small network that reads every pair
#     max_tokens: 320  # Tokens read of a pair
#     light: true  # Freeze the word embeddings and skip attention dropout, for speed
#     frozen_share: 0.34  # Share of the layers, from the lowest, left untrained
#     mark_shared_tokens: false  # Mark the tokens that both texts hold, for a checkpoint that has no head for pairs yet
#     both_orders: false  # Average an unordered pair's scores over both orders
#     swap_texts: false  # Train on an unordered pair in a random order in each epoch
#     adapter_rank: 16  # Train a low-rank adapter, and save only that
#     keep_frozen_outputs: false  # Keep the frozen layers' outputs in the cache for later runs, at 50 to 150 kB a pair

#   judge:
#     epochs: 1  # Most passes over the training rows
#     batch_size: 16  # Rows per step
#     learning_rate: 0.0003  # Peak learning rate
#     weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#     decay: true  # Warm the rate up, then lower it linearly
#     patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#     negatives_per_positive: 1  # Train on this many negatives; null keeps all
#     checkpoint: "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"  # The large network that reads the pairs that pass
#     max_tokens: 320  # Tokens read of a pair
#     light: true  # Freeze the word embeddings and skip attention dropout, for speed
#     frozen_share: 0.5  # Share of the layers, from the lowest, left untrained
#     mark_shared_tokens: false  # Mark the tokens that both texts hold, for a checkpoint that has no head for pairs yet
#     both_orders: false  # Average an unordered pair's scores over both orders
#     swap_texts: false  # Train on an unordered pair in a random order in each epoch
#     adapter_rank: 12  # Train a low-rank adapter, and save only that
#     keep_frozen_outputs: false  # Keep the frozen layers' outputs in the cache for later runs, at 50 to 150 kB a pair

# bilstm:
#   epochs: 20  # Most passes over the training rows
#   batch_size: 32  # Rows per step
#   learning_rate: 0.001  # Learning rate
#   weight_decay: 0.0  # AdamW's decay; 0 is plain Adam
#   decay: false  # Warm the rate up, then lower it linearly
#   patience: 2  # Epochs without a better validation loss before stopping; 0 runs all
#   negatives_per_positive: 10  # Train on this many negatives, half of them the hardest; null keeps all
#   hidden: 256  # Units in each direction
#   dropout: 0.3  # Dropout before the output layer
#   pooling: "max"  # Pool over the tokens, or join the two final states
#   max_tokens: 96  # Tokens read of a pair

# choice:
#   favourite: null  # The model that is chosen unless another clearly leads it in validation log loss
#   standard_errors: 2.0  # A lead is clear from this many standard errors on

# read:
#   id_column: null  # Column that holds the ids
#   text_column: null  # Column that holds the review, requirement or report's body
#   title_column: null  # Column that holds the review's or report's title
#   date_column: null  # Column that holds the date of creation
#   label_column: null  # Column that holds each pair's label
#   text_a_column: null  # Column that holds each pair's first text
#   text_b_column: null  # Column that holds each pair's second text
#   group_column: null  # Column whose equal values keep pairs on one side of a split
#   source_column: null  # Column that names the app, document or tracker
#   date_format: null  # day-first, month-first, year-first, or a pattern such as %d/%m/%Y %H:%M
#   encoding: null  # Encoding of text files that are neither Unicode nor Windows-1252
#   max_rating: 2  # Keep reviews with at most this many stars; 5 keeps all
#   english_only: null  # Skip reviews whose text is not English; unset, only training skips them

# events:
#   rules: "extended"  # `extended` finds stories in any wording, with the tagger; `caspar` keeps to the paper's key phrases and order
#   model: null  # A folder from `train_tagger` or `train_events`, to use in place of that bundled model
#   labels_file: null  # Your own labelled events, to train the classifier on as well
#   checkpoint: "sentence-transformers/all-MiniLM-L6-v2"  # The encoder that is fine-tuned to classify events
#   action_confidence: null  # Least `score` of a pair, unset 0.25; with `caspar`, least probability of an action, unset 0.8
#   problem_confidence: null  # Least probability of a problem; unset, 0.6, or 0.8 with `caspar`
#   seed: 0  # Seed for training the classifier

# tagger:
#   taught_reviews: 200000  # Most reviews that the teacher tags; 0 trains no teacher
#   held_out_share: 0.1  # Share of the apps kept from training, to measure on

#   teacher:
#     checkpoint: "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli#layers=18"  # The pretrained network
#     adapter_rank: 32  # The rank of its adapter
#     epochs: 4  # Passes over its examples
#     batch_size: 80  # Examples per step
#     learning_rate: 0.0003  # Peak learning rate

#   student:
#     checkpoint: "sentence-transformers/all-MiniLM-L6-v2#layers=3"  # The pretrained network
#     adapter_rank: 128  # The rank of its adapter
#     epochs: 9  # Passes over its examples
#     batch_size: 384  # Examples per step
#     learning_rate: 0.0007  # Peak learning rate

# split:
#   by: "group"  # What never crosses the split: a group of related pairs, nothing (the papers' protocol), a text (pairs that cross are dropped), or an app, specification or tracker
#   test_share: 0.1  # Share of test rows when there is one fold
#   validation_share: 0.125  # Share of the other rows held for validation
#   train_share: 1.0  # Share of the training rows to keep, for learning curves
#   refit: true  # Fit the saved model on all rows; else it is the first fold's, unchanged
#   keep_repeats: false  # Keep rows that repeat a pair and its label

# negatives:
#   method: "random"  # How to pick a negative
#   threshold: 0.5  # `threshold`: the cosine to the true partner to stay under
#   clusters: 10  # `kmeans`: the number of clusters
#   per_positive: 1  # Negatives for each positive
#   same_source: false  # Draw from the same app, specification or tracker

# test_negatives:
#   method: "random"  # How to pick a negative
#   threshold: 0.5  # `threshold`: the cosine to the true partner to stay under
#   clusters: 10  # `kmeans`: the number of clusters
#   per_positive: 1  # Negatives for each positive
#   same_source: false  # Draw from the same app, specification or tracker

# denoise:
#   enabled: true  # Look for wrong labels among the training rows
#   when: "before"  # Before or after augmentation
#   model: "sift"  # The model that gives the out-of-fold probabilities
#   inner_folds: 5  # Folds for those probabilities
#   keep_apart: true  # Let no sampled negative carry a text from one inner fold to another
#   filter: "prune_by_noise_rate"  # Which rows count as wrong
#   threshold: "mean"  # The statistic of self-confidence that is a class's threshold
#   action: "remove"  # Drop flagged rows, give them the suggested label, or only list them
#   min_noise: 0.05  # If a smaller share of rows is flagged, they are only listed
#   max_share: 0.5  # The most that a class may lose
#   min_class: 30  # Rows that a class always keeps, so that a rare one survives
#   corrections: null  # A `flagged.csv` whose `reviewed_label` a person has filled in

# augment:
#   method: "synonym"  # The augmenter
#   copies: null  # Most variants per text; unset, ten for paraphrase, one per lemma for target_lemma, the whole pool for combined and one for the others
#   alpha: 0.1  # Share of a text's words to edit; at least one is edited
#   guarded: true  # Protect meaning and drop bad variants; false is the papers' behaviour
#   tfidf_targets: "keywords"  # Whether tfidf prefers words of high TF-IDF (EDA-AREI) or of low (Xie et al.)
#   forward_translator: "google/flan-t5-base"  # Checkpoint that translates English to German
#   backward_translator: "google/flan-t5-base"  # Checkpoint that translates German to English
#   paraphraser: "google/flan-t5-base"  # Checkpoint that paraphrases
#   max_sentences: 6  # Most sentences of a text to generate anew; the rest are kept
#   min_similarity: 0.8  # A generated sentence whose cosine to its source is lower has drifted
#   tagger_file: null  # JSON Lines of BIO-tagged requirements to train the tagger on; unset, it reads spaCy's parse
#   enabled: true  # Add altered copies of training rows
#   case: "I+II+III"  # Alter the first text (I), the second (II), both (III), or a union of these
#   rows: "minority"  # Copy every class but the negative one, or all

# stories:
#   similarity: null  # Least mean cosine in a group; unset, from 0.63 to 0.72 to suit each app
#   encoder: null  # A folder from `train_problems`; unset, the bundled encoder
#   listed: 250  # Problems that are quoted and listed in the report
#   quotes: 3  # Reviews quoted for each
#   rise: 3.0  # How many times its earlier rate a problem must reach to stand out
#   false_alarms: 0.05  # Share of the problems that stand out that may be chance

# problem_encoder:
#   taught_reviews: 120000  # Most unlabelled reviews on which the teacher is imitated
#   held_out_share: 0.1  # Share of the apps kept from training, to measure on

#   teacher:
#     checkpoint: "sentence-transformers/all-mpnet-base-v2"  # The pretrained network
#     adapter_rank: 16  # The rank of its adapter
#     epochs: 3  # Passes over its examples
#     batch_size: 128  # Examples per step
#     learning_rate: 0.0015  # Peak learning rate

#   english:
#     checkpoint: "sentence-transformers/all-MiniLM-L6-v2#layers=3"  # The pretrained network
#     adapter_rank: 128  # The rank of its adapter
#     epochs: 10  # Passes over its examples
#     batch_size: 768  # Examples per step
#     learning_rate: 0.0007  # Peak learning rate

#   multilingual:
#     checkpoint: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"  # The pretrained network
#     adapter_rank: 16  # The rank of its adapter
#     epochs: 3  # Passes over its examples
#     batch_size: 128  # Examples per step
#     learning_rate: 0.002  # Peak learning rate

# conflicts:
#   across_files: false  # Check files only against each other, never within themselves
#   neighbours: 10  # Candidates for each requirement: this many of its nearest others
#   threshold: null  # The score from which a pair is a conflict; unset, the model's own
#   encoder: null  # A checkpoint to find the nearest with, in place of the model's

# duplicates:
#   candidates: 40  # Earlier reports that are scored for each report
#   threshold: null  # The score from which a pair is a `duplicate`; unset, the ranker's own
#   related_threshold: null  # The score from which a pair is `related`; unset, the ranker's own
#   most_related: 200  # `related` pairs that are listed after the duplicates
#   learn_from_links: true  # Use the export's earlier duplicate links in ranking
#   within_trackers: false  # Compare a report only with those of its own project or file
#   model_candidates: 5  # Best candidates of each report that a trained model scores
#   encoder: null  # The checkpoint that embeds reports; unset, the ranker's own, which its weights suit
#   multilingual: true  # Download a multilingual encoder (485 MB) when a report is not in English

# ranker:
#   from_scratch: false  # Tune an encoder and fit new weights, instead of going on from the bundled ranker
#   layers: 3  # With `from_scratch`, the encoder's lowest layers that learn to stand in for all of it
#   epochs: 8  # Passes over the reports in which those layers learn

# llm:
#   model: null  # A language model to ask, by its server's name for it
#   url: null  # The address of an OpenAI-compatible API, usually ending in /v1
#   batch: null  # A folder for requests.jsonl and responses.jsonl, in place of `url`
#   budget: 1000000  # The most tokens that one run may spend
#   request_tokens: null  # The most tokens in one request; unset, 8,000, or 16,000 for stories
#   answer_tokens: 16000  # The most tokens in one answer, reasoning included
#   weight: 0.9  # Its share of a pair's score; the rest is the local model's
#   trust: null  # How much of that share it gets; unset, as far as it agrees with the local model
#   unsure_from: 0.08  # Duplicates: the local model's doubt from which to ask; 0 for all
#   temperature: null  # Unset, the server's own
#   send_schema: true  # Send the answer's JSON schema, which a few servers refuse
#   parallel: 4  # Requests under way at one time
#   timeout: 600  # Seconds to wait for one answer
#   retries: 3  # Further tries after a rate limit, a server's error or a timeout

# tracking:
#   enabled: true  # Log the run in MLflow
#   store: "mlruns"  # Folder of the SQLite store, unless `MLFLOW_TRACKING_URI` is set
#   experiment: "pairsift"  # The MLflow experiment
#   run_id: null  # An open run to log into, instead of a new one
