"""Has a model read each conversation once: what it is asked, and what becomes of its reply."""
