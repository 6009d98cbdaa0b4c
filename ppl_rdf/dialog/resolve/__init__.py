"""From the phrases of a question to steps, agents and conditions."""
