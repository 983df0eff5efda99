# Reviews each push, obeys /review, /ask and /dismiss, and keeps a commit status named cline-review.
name: Review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  issue_comment:
    types: [created]
  pull_request_review_comment:
    types: [created]
  merge_group:

permissions:
  contents: read # "write" lets it also resolve the threads of fixed findings
  pull-requests: write
  statuses: write # only needed with fail-on

# A push cancels the review of the push before it. Every comment gets a group of its own, so it cancels nothing.
concurrency:
  group: ${{ github.workflow }}-${{ github.event_name == 'pull_request' && format('pr-{0}', github.event.number) || github.run_id }}
  cancel-in-progress: true

jobs:
  review:
    # This only saves runner time. The Action checks each commenter's permission itself.
    if: >-
      github.event_name == 'pull_request' || github.event_name == 'merge_group' ||
      (github.event.comment.user.type != 'Bot' &&
      (github.event.comment.in_reply_to_id || (github.event.issue.pull_request && contains(github.event.comment.body, '/'))))
    # A comment's job must not share the push's name, or a skipped one would show in its place.
    name: ${{ github.event.comment && 'command' || 'review' }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: org/cline-review@v1
        with:
          api-key: ${{ secrets.REVIEW_API_KEY }}
          fail-on: blocker
