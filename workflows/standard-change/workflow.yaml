formatVersion: 1
name: standard-change
description: Take a feature from idea to review, with acceptance criteria, a plan, tested slices and a self-review.
instructions: |
  Each step adds one section to the output file. Someone who has only that file and the repository must be able to go
  on from it, so write decisions and their reasons there, not in the conversation. When a later step proves an earlier
  section wrong, correct that section.
steps:
  - title: Agree on the goal
    instructions: |
      Under "## Goal", say who has what problem, in two sentences and without naming a solution. Then list:

      - **Acceptance criteria**, numbered. Each gives an input or action and the result that can be observed. Include
        at least one failure and one limit.
      - **Out of scope:** what a reader might expect and will not get.
      - **Assumptions** that you could not confirm from the code.

      Put any question whose answer would change the criteria to the user now, all in one message.
  - title: Study the code
    instructions: |
      Follow one real request through the code that will change, from its entry point to its output. Run the tests once
      and note any that fail already.

      Under "## What is there", list with paths: the code to change, its callers, the helpers to reuse, the nearest
      similar feature, and anything that others rely on, such as stored data, public names and command-line flags.
      Change nothing yet.
  - title: Plan
    instructions: |
      Think of two ways to do it, one of them the simplest that could work. Under "## Plan", say which you chose and
      why the other lost.

      Cut the work into slices, as a checklist. Each leaves the tests passing and names the criteria that it meets. Put
      the most doubtful slice first. Every criterion must appear in some slice.

      If the plan breaks something that others rely on, or adds a dependency, get the user's agreement before going on.
  - title: Build
    instructions: |
      For each slice: write a test and see it fail, make it pass, tidy up, run the tests around it, and tick the slice
      off. Never weaken a test to get it to pass. After three failed attempts at one problem, write down what you
      tried and question the plan.

      Update the documentation that the change makes wrong. Under "## Departures", note where you left the plan and why.
  - title: Prove it
    instructions: |
      Run the whole test suite, the linter and the type checker. Then use the feature as its user would, through the
      built product, and read what it prints.

      Under "## Evidence", make a table with a row for each criterion: what you ran, and what happened. A criterion that
      you could not check is marked so; one that fails is fixed before this step is complete.
  - title: Review and hand over
    next: { approved: end, rejected: build }
    default: approved
    skills: [reviewing-changes]
    instructions: |
      Review the full diff by the skill below. If there is a blocker or a major finding, add a slice for each to the
      plan and reject the change, so that the fixes are built and proved like the rest.

      Under "## Review", list what you found, what was fixed, and what you left. Once nothing major is left, draft the
      pull request from `skillfold template pull-request`. Push or open it only if the user asked for that.
