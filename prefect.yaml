# The deployments. `evalrefresh serve` registers them, as does `prefect deploy --all`.

# The schedule is set in params.yaml, which this step reads.
build:
  - evalrefresh.operating.deployment_settings:
      id: params

# Runs happen in this folder, so the worker must be on this machine and have a member's keys.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ params.workspace }}"

deployments:
  - name: quarterly
    entrypoint: flows/refresh.py:refresh
    schedules:
      - cron: "{{ params.cron }}"
        timezone: "{{ params.timezone }}"
        active: "{{ params.active }}"
    # On a server that several workspaces share, give each its own pool and deployment names.
    work_pool: &pool
      name: evalrefresh
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          # Whom to tell when params.yaml itself cannot be read.
          EVALREFRESH_NOTIFY: "{{ params.notify }}"

  - name: model
    entrypoint: flows/score.py:score
    work_pool: *pool

  - name: corpus
    entrypoint: flows/scan.py:scan
    work_pool: *pool
