"""The book, reports and workshop kits as pages."""
