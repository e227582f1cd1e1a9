"""The database: connections, transactions, migrations and wake-ups."""
