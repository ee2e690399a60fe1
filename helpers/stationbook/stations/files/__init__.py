"""From bytes to a table: layouts, headers, dates, numbers and units."""
