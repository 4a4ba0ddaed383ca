"""The way into `events`. Every source passes through one privacy step and one writer."""
