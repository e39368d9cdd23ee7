"""Entities organise facts: the people, projects, services and meetings that they name."""
