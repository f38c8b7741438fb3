"""Running student code. `host` is the grader's side; the rest runs in another interpreter, which has no regretproof."""
