"""Search: the strategies, and the two ways to run one."""
