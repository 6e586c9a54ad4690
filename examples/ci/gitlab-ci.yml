# Audits the whole project in four jobs, and signs one verdict.
# Set two CI/CD variables: CORRAL_URL, the git URL of your copy of Corral, and CORRAL_SIGNING_KEY.
# A job's container usually allows no user namespaces, so the container itself is the only jail.
default:
  image: node:22
  before_script:
    - npm install --prefix /opt/corral "git+$CORRAL_URL"
    - export PATH="/opt/corral/node_modules/.bin:$PATH"

shard:
  parallel: 4
  script:
    - npm ci
    - corral audit --jail none --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --record "shards/$CI_NODE_INDEX.json"
  artifacts: { paths: [shards] }

merge:
  needs: [shard]
  script:
    - corral merge shards/*.json --record corral-record.json || code=$?
    - corral show corral-record.json --format html >corral.html
    - exit "${code:-0}"
  artifacts:
    when: always
    paths: [corral-record.json, corral.html]
