"""What a study is: the plan, the trials table, and the faults and limits of both."""
