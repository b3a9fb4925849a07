"""coop-native-v1, which plays a co-op run, and coop-receipt-query-v1, which reads its receipts."""
