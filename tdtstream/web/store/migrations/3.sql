ALTER TABLE progress ADD COLUMN removals_id TEXT;
