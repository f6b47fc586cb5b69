"""What every other package uses: errors, notices, quantities, limits and safe writes."""
