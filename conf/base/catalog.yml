# Everything lives under the output folder: results at its top, and what one node hands to another in stages/.
# ${settings:NAME} is any setting, wherever it was set. The hooks read these keys of `metadata`:
#   settings: [NAME]   the settings that say where an input is, so that later stages continue them
#   result: true       it replaces the earlier file only once the whole run has succeeded
#   saved_if: NAME     it stays in memory when that setting is off
#   llm_usage: true    it counts a language model's unanswered requests, which the exit status reports
#   mlflow: dataset    MLflow gets its digest and size; `summary` its figures, curves and tags; `artifact` the file

_out: ${settings:output}
_stages: ${settings:output}/stages

_table: &table {type: pandas.ParquetDataset, save_args: {index: false}}
_json: &json {type: json.JSONDataset}

_raw: &raw {kedro-viz: {layer: raw}}
_intermediate: &intermediate {kedro-viz: {layer: intermediate}}
_model_input: &model_input {kedro-viz: {layer: model input}}
_model_output: &model_output {kedro-viz: {layer: model output}}
_reporting: &reporting {kedro-viz: {layer: reporting}}

_samples_to_train_on: {stories: reviews.csv, conflicts: requirement_pairs.csv, duplicates: tracker.csv}

# ingest

training_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  default: samples/${_samples_to_train_on.${settings:task}}
  metadata: {<<: *raw, settings: [input]}

labelled_pairs:
  <<: *table
  filepath: ${_stages}/labelled_pairs.parquet
  metadata: *intermediate

reading_summary:
  <<: *json
  filepath: ${_stages}/reading_summary.json
  metadata: *intermediate

split_pairs:
  <<: *table
  filepath: ${_stages}/split_pairs.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

ingest_summary:
  <<: *json
  filepath: ${_stages}/ingest_summary.json
  metadata: {<<: *intermediate, mlflow: summary}

contradictory_labels:
  type: pairsift.runs.sheets.Sheet
  filepath: ${_out}/contradictions.csv
  metadata: *reporting

# negative_sampling

pairs_with_negatives:
  <<: *table
  filepath: ${_stages}/pairs_with_negatives.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

sampling_summary:
  <<: *json
  filepath: ${_stages}/sampling_summary.json
  metadata: {<<: *intermediate, mlflow: summary}

# denoise

corrections_file:
  type: pairsift.runs.inputs.MarkedFiles
  paths: ${settings:denoise.corrections}
  metadata: {<<: *raw, settings: [denoise.corrections]}

corrected_pairs:
  <<: *table
  filepath: ${_stages}/corrected_pairs.parquet
  metadata: *intermediate

denoised_pairs:
  <<: *table
  filepath: ${_stages}/denoised_pairs.parquet
  metadata: {<<: *model_input, mlflow: dataset}

doubtful_pairs:
  <<: *table
  filepath: ${_stages}/doubtful_pairs.parquet
  metadata: *model_input

denoise_summary:
  <<: *json
  filepath: ${_stages}/denoise_summary.json
  metadata: {<<: *model_input, mlflow: summary}

flagged_sheet:
  type: pairsift.runs.sheets.ReviewSheet
  filepath: ${_out}/flagged.csv
  metadata: *reporting

# augment

pairs_with_copies:
  <<: *table
  filepath: ${_stages}/pairs_with_copies.parquet
  metadata: *model_input

copy_summary:
  <<: *json
  filepath: ${_stages}/copy_summary.json
  metadata: {<<: *model_input, mlflow: summary}

augment_llm_usage:
  <<: *json
  filepath: ${_stages}/augment_llm_usage.json
  metadata: {<<: *model_input, mlflow: summary, llm_usage: true}

augmented_pairs:
  <<: *table
  filepath: ${_stages}/augmented_pairs.parquet
  metadata: {<<: *model_input, mlflow: dataset}

augment_summary:
  <<: *json
  filepath: ${_stages}/augment_summary.json
  metadata: {<<: *model_input, mlflow: summary}

# The same file as flagged_sheet: Kedro allows each dataset one producer, and either stage may do the denoising.
final_flagged_sheet:
  type: pairsift.runs.sheets.ReviewSheet
  filepath: ${_out}/flagged.csv
  metadata: *reporting

# train_bilstm, train_bert and train_baselines

bilstm_predictions:
  <<: *table
  filepath: ${_stages}/bilstm_predictions.parquet
  metadata: {<<: *model_output, mlflow: dataset}

bilstm_summary:
  <<: *json
  filepath: ${_stages}/bilstm_summary.json
  metadata: {<<: *model_output, mlflow: summary}

bert_predictions:
  <<: *table
  filepath: ${_stages}/bert_predictions.parquet
  metadata: {<<: *model_output, mlflow: dataset}

bert_summary:
  <<: *json
  filepath: ${_stages}/bert_summary.json
  metadata: {<<: *model_output, mlflow: summary}

baselines_predictions:
  <<: *table
  filepath: ${_stages}/baselines_predictions.parquet
  metadata: {<<: *model_output, mlflow: dataset}

baselines_summary:
  <<: *json
  filepath: ${_stages}/baselines_summary.json
  metadata: {<<: *model_output, mlflow: summary}

# evaluate

predictions:
  <<: *table
  filepath: ${_stages}/predictions.parquet
  metadata: {<<: *model_output, mlflow: dataset}

trained_models:
  <<: *json
  filepath: ${_stages}/trained_models.json
  metadata: *model_output

comparison:
  <<: *json
  filepath: ${_stages}/comparison.json
  metadata: *model_output

evaluate_summary:
  <<: *json
  filepath: ${_stages}/evaluate_summary.json
  metadata: {<<: *reporting, mlflow: summary}

plots:
  type: pairsift.runs.datasets.ImageFolder
  filepath: ${_stages}/plots
  metadata: {<<: *reporting, mlflow: artifact}

model:
  type: pairsift.runs.datasets.ModelFolder
  filepath: ${_out}/model
  metadata: {<<: *reporting, result: true, mlflow: artifact, saved_if: export}

metrics:
  <<: *json
  filepath: ${_out}/metrics.json
  metadata: {<<: *reporting, result: true, mlflow: artifact}

report:
  type: text.TextDataset
  filepath: ${_out}/report.html
  fs_args: {open_args_load: {mode: r, encoding: utf-8}, open_args_save: {mode: w, encoding: utf-8}}
  metadata: {<<: *reporting, result: true, mlflow: artifact}

# train_marks, which writes `model`, `metrics` and `report` too

marked_files:
  type: pairsift.runs.inputs.MarkedFiles
  paths: ${settings:input}
  metadata: {<<: *raw, settings: [input]}

marked_pairs:
  <<: *table
  filepath: ${_stages}/marked_pairs.parquet
  metadata: {<<: *model_input, mlflow: dataset}

mark_predictions:
  <<: *table
  filepath: ${_stages}/mark_predictions.parquet
  metadata: *model_output

marks_comparison:
  <<: *json
  filepath: ${_stages}/marks_comparison.json
  metadata: *model_output

marks_summary:
  <<: *json
  filepath: ${_stages}/marks_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# train_judge, which then goes on from `labelled_pairs` as the default pipeline does

corpus_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  metadata: {<<: *raw, settings: [input]}

pure_requirements:
  type: pandas.CSVDataset
  filepath: data/public/requirements/pure_requirements.csv
  metadata: *raw

corpus_requirements:
  <<: *table
  filepath: ${_stages}/corpus_requirements.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

corpus_pairs:
  <<: *table
  filepath: ${_stages}/corpus_pairs.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

# The labelled reviews, for the pipelines that learn from them

review_corpus_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  metadata: {<<: *raw, settings: [input]}

public_reviews:
  type: pandas.ParquetDataset
  filepath: data/public/reviews/low_star_reviews.parquet
  metadata: *raw

review_corpus:
  <<: *table
  filepath: ${_stages}/review_corpus.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

# train_tagger, train_events and train_ranker, which write `model` and `metrics` too

training_reviews:
  <<: *table
  filepath: ${_stages}/training_reviews.parquet
  metadata: {<<: *model_input, mlflow: dataset}

held_out_reviews:
  <<: *table
  filepath: ${_stages}/held_out_reviews.parquet
  metadata: {<<: *model_input, mlflow: dataset}

reviews_to_teach:
  <<: *table
  filepath: ${_stages}/reviews_to_teach.parquet
  metadata: *model_input

teachers_tags:
  <<: *table
  filepath: ${_stages}/teachers_tags.parquet
  metadata: {<<: *model_input, mlflow: dataset}

tagger_summary:
  <<: *json
  filepath: ${_stages}/tagger_summary.json
  metadata: {<<: *reporting, mlflow: summary}

labelled_events:
  <<: *table
  filepath: ${_stages}/labelled_events.parquet
  metadata: {<<: *model_input, mlflow: dataset}

events_summary:
  <<: *json
  filepath: ${_stages}/events_summary.json
  metadata: {<<: *reporting, mlflow: summary}

linked_reports:
  <<: *table
  filepath: ${_stages}/linked_reports.parquet
  metadata: {<<: *intermediate, mlflow: dataset}

judged_pairs:
  <<: *table
  filepath: ${_stages}/judged_pairs.parquet
  metadata: *intermediate

encoder_texts:
  <<: *table
  filepath: ${_stages}/encoder_texts.parquet
  metadata: *model_input

starting_ranker:
  type: pairsift.runs.datasets.ModelFolder
  filepath: ${_stages}/starting_ranker
  metadata: *model_input

labelled_candidates:
  <<: *table
  filepath: ${_stages}/labelled_candidates.parquet
  metadata: {<<: *model_input, mlflow: dataset}

ranker_summary:
  <<: *json
  filepath: ${_stages}/ranker_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# train_problems, which goes on from `review_corpus` and writes `model` and `metrics` too

named_problems:
  <<: *table
  filepath: ${_stages}/named_problems.parquet
  metadata: {<<: *model_input, mlflow: dataset}

unseen_named_problems:
  <<: *table
  filepath: ${_stages}/unseen_named_problems.parquet
  metadata: {<<: *model_input, mlflow: dataset}

unnamed_problems:
  <<: *table
  filepath: ${_stages}/unnamed_problems.parquet
  metadata: *model_input

problem_encoder_summary:
  <<: *json
  filepath: ${_stages}/problem_encoder_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# The scans, which write `report` too.

# stories

review_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  default: samples/reviews.csv
  metadata: {<<: *raw, settings: [input]}

reviews:
  <<: *table
  filepath: ${_stages}/reviews.parquet
  metadata: *intermediate

reviews_reading:
  <<: *json
  filepath: ${_stages}/reviews_reading.json
  metadata: *intermediate

events:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/events
  record: pairsift.events.extract.Extraction
  metadata: *model_input

event_model:
  type: pairsift.runs.inputs.ScanModel
  paths: ${settings:events.model}
  task: events
  default: bundled/tagger
  metadata: {<<: *raw, settings: [events.model]}

stories_model:
  type: pairsift.runs.inputs.ScanModel
  paths: ${settings:model}
  task: stories
  metadata: {<<: *model_input, settings: [model]}

problem_model:
  type: pairsift.runs.inputs.ScanModel
  paths: ${settings:stories.encoder}
  task: problems
  default: bundled/problems
  metadata: {<<: *raw, settings: [stories.encoder]}

problem_mentions:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/problem_mentions
  record: pairsift.scans.stories.mentions.Mentions
  metadata: *model_input

# The same file as kept_groups, because a pipeline cannot write its own input.
known_groups:
  type: pairsift.runs.problem_groups.KnownGroups
  filepath: ${_out}/groups.safetensors
  metadata: *raw

problem_groups:
  type: pairsift.runs.problem_groups.GroupsFile
  filepath: ${_stages}/problem_groups.safetensors
  metadata: *model_output

revised_groups:
  type: pairsift.runs.problem_groups.GroupsFile
  filepath: ${_stages}/revised_groups.safetensors
  metadata: *model_output

stories_llm_usage:
  <<: *json
  filepath: ${_stages}/stories_llm_usage.json
  metadata: {<<: *model_output, mlflow: summary, llm_usage: true}

kept_groups:
  type: pairsift.runs.problem_groups.GroupsFile
  filepath: ${_out}/groups.safetensors
  metadata: {<<: *reporting, result: true}

story_scan:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/story_scan
  record: pairsift.scans.stories.scan.StoryScan
  metadata: *model_output

story_rows:
  <<: *table
  filepath: ${_stages}/stories.parquet
  metadata: {<<: *reporting, mlflow: dataset}

stories_sheet:
  type: pairsift.runs.sheets.Sheet
  filepath: ${_out}/stories.csv
  metadata: *reporting

problem_rows:
  <<: *table
  filepath: ${_stages}/problems.parquet
  metadata: {<<: *reporting, mlflow: dataset}

problems_sheet:
  type: pairsift.runs.sheets.Sheet
  filepath: ${_out}/problems.csv
  metadata: *reporting

stories_summary:
  <<: *json
  filepath: ${_stages}/stories_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# conflicts

requirement_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  default: samples/requirements.csv
  metadata: {<<: *raw, settings: [input]}

requirements:
  <<: *table
  filepath: ${_stages}/requirements.parquet
  metadata: *intermediate

requirements_reading:
  <<: *json
  filepath: ${_stages}/requirements_reading.json
  metadata: *intermediate

requirement_candidates:
  <<: *table
  filepath: ${_stages}/requirement_candidates.parquet
  metadata: *model_input

conflicts_model:
  type: pairsift.runs.inputs.ScanModel
  paths: ${settings:model}
  task: conflicts
  default: bundled/conflicts
  metadata: {<<: *model_input, settings: [model]}

scored_requirement_pairs:
  <<: *table
  filepath: ${_stages}/scored_requirement_pairs.parquet
  metadata: *model_output

combined_requirement_pairs:
  <<: *table
  filepath: ${_stages}/combined_requirement_pairs.parquet
  metadata: *model_output

conflicts_llm_usage:
  <<: *json
  filepath: ${_stages}/conflicts_llm_usage.json
  metadata: {<<: *model_output, mlflow: summary, llm_usage: true}

adapted_requirement_pairs:
  <<: *table
  filepath: ${_stages}/adapted_requirement_pairs.parquet
  metadata: *model_output

conflict_scan:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/conflict_scan
  record: pairsift.scans.conflicts.scan.ConflictScan
  metadata: *model_output

conflict_findings:
  <<: *table
  filepath: ${_stages}/conflicts.parquet
  metadata: {<<: *reporting, mlflow: dataset}

conflicts_summary:
  <<: *json
  filepath: ${_stages}/conflicts_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# duplicates

report_files:
  type: pairsift.runs.inputs.InputFiles
  paths: ${settings:input}
  default: samples/tracker.csv
  metadata: {<<: *raw, settings: [input]}

reports:
  <<: *table
  filepath: ${_stages}/reports.parquet
  metadata: *intermediate

reports_reading:
  <<: *json
  filepath: ${_stages}/reports_reading.json
  metadata: *intermediate

scored_reports:
  <<: *table
  filepath: ${_stages}/scored_reports.parquet
  metadata: *model_output

adapted_reports:
  <<: *table
  filepath: ${_stages}/adapted_reports.parquet
  metadata: *model_output

duplicates_model:
  type: pairsift.runs.inputs.ScanModel
  paths: ${settings:model}
  task: duplicates
  default: bundled/duplicates
  metadata: {<<: *model_input, settings: [model]}

combined_reports:
  <<: *table
  filepath: ${_stages}/combined_reports.parquet
  metadata: *model_output

duplicates_llm_usage:
  <<: *json
  filepath: ${_stages}/duplicates_llm_usage.json
  metadata: {<<: *model_output, mlflow: summary, llm_usage: true}

duplicate_scan:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/duplicate_scan
  record: pairsift.scans.duplicates.scan.DuplicateScan
  metadata: *model_output

duplicate_findings:
  <<: *table
  filepath: ${_stages}/duplicates.parquet
  metadata: {<<: *reporting, mlflow: dataset}

clusters_sheet:
  type: pairsift.runs.sheets.Sheet
  filepath: ${_out}/clusters.csv
  metadata: *reporting

duplicates_summary:
  <<: *json
  filepath: ${_stages}/duplicates_summary.json
  metadata: {<<: *reporting, mlflow: summary}

# conflicts and duplicates: a language model's verdicts, which are never mixed with people's marks

llm_labels_sheet:
  type: pairsift.runs.sheets.OptionalSheet
  filepath: ${_out}/llm_labels.csv
  metadata: *reporting

# conflicts and duplicates: what `pairsift review` opens, and what the marks have taught

review_pool:
  type: pairsift.runs.datasets.RecordFolder
  filepath: ${_stages}/review_pool
  record: pairsift.review.learning.pool.Pool
  metadata: *model_output

learning_summary:
  <<: *json
  filepath: ${_stages}/learning_summary.json
  metadata: *model_output

# conflicts and duplicates: one file under two names, because a pipeline cannot write its own input

reviewed_pairs:
  type: pairsift.runs.sheets.ReviewSheet
  filepath: ${_out}/pairs.csv
  metadata: *raw

pairs_sheet:
  type: pairsift.runs.sheets.ReviewSheet
  filepath: ${_out}/pairs.csv
  metadata: *reporting
