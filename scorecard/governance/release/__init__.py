"""From a decision to production: approvals, the signed manifest, the canary and rollback."""
