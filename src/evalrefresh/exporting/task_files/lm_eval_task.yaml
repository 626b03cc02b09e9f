# Private test items: keep this folder and the harness's logs out of git and off the web.
#
#   lm_eval --include_path THIS_FOLDER --tasks evalrefresh_RELEASE --model ... \
#       --apply_chat_template --log_samples --output_path logs
#   evalrefresh ingest logs
task: evalrefresh_RELEASE
custom_dataset: !function task.load
test_split: test
output_type: generate_until
# Names of fields, so that the harness passes no item through Jinja.
doc_to_text: request
doc_to_target: answer
# Examples would be drawn from the items themselves.
num_fewshot: 0
generation_kwargs:
  until: []
  do_sample: false
  max_gen_toks: 1024
process_results: !function task.score
metric_list:
  - metric: exact_match
    aggregation: mean
    higher_is_better: true
metadata:
  version: 1
