"""Users' files in, tidy tables out: reviews, requirements, reports and labelled pairs."""
