SELECT digest, id
FROM queue_receipts FINAL
WHERE digest IN {digests:Array(UInt64)} AND NOT settled
ORDER BY written, id
