formatVersion: 1
name: quick-change
description: Take a small, well-understood change from idea to review in three short steps.
instructions: |
  This is for a fix or a small feature that one person can review in a few minutes. Keep the output file under a page:
  it becomes the description of the pull request. If the change turns out to alter stored data or a public interface,
  stop and tell the user that `standard-change` fits better.
steps:
  - title: Pin it down
    instructions: |
      Read the code that the request touches, and its tests. Then write three lines under "## Change":

      - **Now:** what happens today. For a bug, run it and quote the wrong result.
      - **After:** what should happen instead.
      - **Check:** the command or test that tells the two apart.

      Ask the user only if two readings of the request would lead to different code.
  - title: Make it
    instructions: |
      Write the test first and see it fail for the reason that you expect. Then make the smallest change that passes
      it, in the style of the code around it. Search for the same mistake elsewhere; note other findings without fixing
      them.

      Run the project's tests and linter. Under "## Checks", record each command and its result.
  - title: Review it
    next: { approved: end, rejected: make-it }
    default: approved
    skills:
      optional: [reviewing-changes]
    instructions: |
      Read the whole diff, untracked files included, as if someone else had written it. Remove debugging leftovers and
      unrelated edits. Try one empty, one huge and one malformed input where those apply. If the change is wrong or
      incomplete, list what fails under "## Findings", and reject it.

      Under "## For the reviewer", say where to look first and what you did not check. Commit or open a pull request
      only if the user asked for that.
