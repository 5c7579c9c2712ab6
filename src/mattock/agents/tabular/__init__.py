"""Q-learning and Sarsa, with a table."""
