"""The common checks that every template, built in or not, should pass."""
