-- Every table takes the same row twice without harm, and is synced before an insert returns.
-- Those that hold anything of a person keep no old parts, so that what is forgotten leaves the disk.

-- What the store was first filled with. The oldest row holds.
CREATE TABLE IF NOT EXISTS origin_rows
(
    created_at Int64,
    synthetic Bool,
    salt FixedString(16),
    heads String,
    codebook String
)
ENGINE = MergeTree ORDER BY created_at
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS setting_rows (name String, value Float64, version UInt64)
ENGINE = ReplacingMergeTree(version) ORDER BY name
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- Claims to a codebook's number. The oldest holds. Only an imported codebook has a name.
CREATE TABLE IF NOT EXISTS codebook_rows (codebook UInt32, created_at Int64, name String)
ENGINE = MergeTree ORDER BY codebook
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS codeword_rows
(
    codebook UInt32,
    codeword UInt32,
    name String,
    family Nullable(UInt32),
    family_name String,
    colours Array(String),
    centroid FixedString(256),
    found_at Int64
)
ENGINE = ReplacingMergeTree ORDER BY (codebook, codeword)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS city_rows
(
    city String,
    country String,
    latitude Float64,
    longitude Float64,
    timezone String
)
ENGINE = ReplacingMergeTree ORDER BY city
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- A photo and its sightings are one row, so a newer row replaces them all. A photo that moves to
-- another city or day leaves a deleted row behind, in the same insert. The table has no
-- partitions, so that an insert is one part, and atomic.
CREATE TABLE IF NOT EXISTS photo_rows
(
    city LowCardinality(String),  -- empty for a runway photo
    day Date32,                   -- local; 1970-01-01 for a runway photo
    photo_id FixedString(16),
    version UInt64,
    deleted Bool,
    facts_hash UInt64,

    taken_at Nullable(DateTime64(0, 'UTC')),
    local_time Nullable(DateTime64(0, 'UTC')),
    photographer UInt64,          -- a salted hash; 0 if none is named
    source String,
    feed LowCardinality(String),
    licence LowCardinality(String),
    credit String,
    page String,
    brand LowCardinality(String),
    season LowCardinality(String),
    sportive Nullable(Bool),

    width UInt32,
    height UInt32,
    perceptual_hash FixedString(32),
    detected UInt16,
    coding UInt32,  -- `Live.coding` when last coded; 0 without descriptors
    codes Map(UInt32, Array(UInt32)),  -- for each codebook, the sightings' codewords
    persons Array(UInt16),
    boxes Array(Array(UInt32)),
    descriptors Array(FixedString(256)),  -- most numbers are small, and pack into 5 bits
    five_styles Array(Array(UInt16)),  -- probabilities in ten-thousandths
    own_styles Array(Map(String, UInt16)),
    codebook UInt32,  -- an imported one, or 0 for our own
    -- When the facts were offered, then the photographer, licence, credit and page, which an
    -- earlier offer may have given. Empty if all equal the version.
    said_at Array(UInt64),

    PROJECTION by_id
        (SELECT photo_id, city, day, version, deleted, facts_hash ORDER BY photo_id)
        WITH SETTINGS (index_granularity = 256, min_compress_block_size = 2048),
    -- A day's stamp changes with every row written to it, atomically with that row.
    PROJECTION day_stamps
    (
        SELECT
            city,
            day,
            sum(cityHash64(photo_id, version, deleted)),
            count(),
            groupUniqArray(coding)
        GROUP BY city, day
    )
)
ENGINE = ReplacingMergeTree(version) ORDER BY (city, day, photo_id)
SETTINGS deduplicate_merge_projection_mode = 'rebuild', index_granularity = 2048,
    default_compression_codec = 'ZSTD(1)', old_parts_lifetime = 0,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The photos by their sources, to find the earlier version of a corrected file.
CREATE TABLE IF NOT EXISTS offer_rows
(
    source_hash UInt64,  -- salted
    photo_id FixedString(16),
    offered_at UInt64,
    perceptual_hash FixedString(8)  -- the fine one; zeros once it is erased
)
ENGINE = ReplacingMergeTree(offered_at) ORDER BY (source_hash, photo_id)
SETTINGS index_granularity = 256, min_compress_block_size = 2048, old_parts_lifetime = 0,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS thumbnail_rows
(
    photo_id FixedString(16),
    person UInt16,
    jpeg String CODEC(NONE),  -- empty once it is erased or thinned out
    version UInt8 MATERIALIZED 0,  -- the last row written holds
    gone UInt8 MATERIALIZED empty(jpeg)
)
ENGINE = ReplacingMergeTree(version, gone) ORDER BY (photo_id, person)
-- Thumbnails are most of the bytes and are only looked up, so they are merged seldom.
SETTINGS index_granularity = 128, old_parts_lifetime = 0, min_parts_to_merge_at_once = 24,
    allow_experimental_replacing_merge_with_cleanup = 1,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS reject_rows
(
    source_hash UInt64,
    version UInt64,
    source String,
    reason LowCardinality(String),  -- empty once the source has been stored after all
    detail String,
    feed LowCardinality(String),
    photo_id String  -- in hex, of a photo that lacks only its place or date
)
ENGINE = ReplacingMergeTree(version) ORDER BY source_hash
SETTINGS old_parts_lifetime = 0,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- What must not be stored. `cause` is the request that it came from, by which it can be undone.
CREATE TABLE IF NOT EXISTS forgotten_rows
(
    kind LowCardinality(String),
    key String,  -- a photo's id, a photographer's hash, or a source
    cause String,
    holds Bool,
    version UInt64
)
ENGINE = ReplacingMergeTree(version) ORDER BY (kind, key, cause)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The rows that are being erased. The next erasure finishes what a killed one left.
CREATE TABLE IF NOT EXISTS doomed_rows
(batch UInt64, city String, day Date32, photo_id FixedString(16), version UInt64)
ENGINE = MergeTree PARTITION BY batch ORDER BY photo_id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The version of a rollup is the sum of the versions of the rows that it was made from. Newer
-- data always has a greater sum, so a writer that worked on older data cannot win.

CREATE TABLE IF NOT EXISTS copy_rows
(
    city LowCardinality(String),
    day Date32,
    version UInt128,
    copies Array(FixedString(16))  -- the re-saved copies among the day's photos
)
ENGINE = ReplacingMergeTree(version) ORDER BY (city, day)
SETTINGS old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- A window is one row, so nobody sees half of it, and a bin that empties is simply gone.
CREATE TABLE IF NOT EXISTS window_rows
(
    city LowCardinality(String),
    period LowCardinality(String),
    window_start Date32,
    window_end Date32,
    ends_at DateTime64(0, 'UTC'),
    version UInt128,
    codebook UInt32,
    photos UInt64,     -- these two, and the styles, are of every codebook
    outfits UInt64,
    total UInt64,
    styled UInt64,
    style_sums Array(UInt64),
    own_style_sums Map(String, UInt64),
    codewords Array(UInt32),
    counts Array(UInt32),
    voices Array(UInt32)
)
ENGINE = ReplacingMergeTree(version) ORDER BY (city, period, window_start, codebook)
SETTINGS index_granularity = 32, old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The stamp and the coding with which each day was last rolled up. With another, it is due.
CREATE TABLE IF NOT EXISTS rolled_day_rows
(city LowCardinality(String), day Date32, stamp UInt64, coding UInt32)
ENGINE = ReplacingMergeTree ORDER BY (city, day)
SETTINGS old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The rows of an import under way. The TTL clears what a killed one left.
CREATE TABLE IF NOT EXISTS import_rows
(
    batch UInt64,
    row UInt64,
    own_id String,
    city LowCardinality(String),
    day Date32,
    taken_at Nullable(DateTime64(0, 'UTC')),
    local_time Nullable(DateTime64(0, 'UTC')),
    photographer UInt64,
    brand LowCardinality(String),
    season LowCardinality(String),
    person Nullable(UInt16),
    codeword UInt32,
    descriptor String,
    styles Array(Float64)
)
ENGINE = MergeTree PARTITION BY batch ORDER BY tuple()
TTL toDateTime(intDiv(batch, 1000000000)) + INTERVAL 7 DAY
SETTINGS old_parts_lifetime = 0;

-- A window's independent voices, from the version of the window that is named.
CREATE TABLE IF NOT EXISTS voice_rows
(
    codebook UInt32,
    city LowCardinality(String),
    period LowCardinality(String),
    window_start Date32,
    version UInt128,
    levels String,  -- MessagePack: for each level, its `Voices`
    codewords Array(UInt32),  -- the window's histogram at the time
    counts Array(UInt32)
)
ENGINE = ReplacingMergeTree(version) ORDER BY (codebook, city, period, window_start)
SETTINGS index_granularity = 32, old_parts_lifetime = 30;

CREATE TABLE IF NOT EXISTS judged_rows
(
    codebook UInt32,
    city LowCardinality(String),
    stamp UInt64,
    shortfall String,
    imported Bool,
    judged_at Int64
)
ENGINE = ReplacingMergeTree ORDER BY (codebook, city)
SETTINGS old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS alert_rows
(
    id String,
    city LowCardinality(String),
    period LowCardinality(String),
    window_start Date32,
    kind LowCardinality(String),
    state LowCardinality(String),
    level LowCardinality(String),
    subject UInt32,
    name String,
    codebook UInt32,
    codeword UInt32,
    family Nullable(UInt32),
    expected_share Float64,
    share Float64,
    share_low Float64,
    share_high Float64,
    probability Nullable(Float64),
    season_known Bool,
    message String,
    photographers UInt64,
    examples Array(String),
    raised_at Int64,
    version UInt64
)
ENGINE = ReplacingMergeTree(version) ORDER BY (city, id)
SETTINGS old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS acknowledged_rows (id String, holds Bool, version UInt64)
ENGINE = ReplacingMergeTree(version) ORDER BY id
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The names that analysts gave to codewords and families. An empty one restores ours.
CREATE TABLE IF NOT EXISTS name_rows
(codebook UInt32, level String, subject UInt32, name String, version UInt64)
ENGINE = ReplacingMergeTree(version) ORDER BY (codebook, level, subject)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The work that was done, replays included. Nothing but a chart reads it.
CREATE TABLE IF NOT EXISTS intake_rows
(minute DateTime('UTC'), photos UInt64, sightings UInt64, rejects UInt64)
ENGINE = SummingMergeTree ORDER BY minute TTL minute + INTERVAL 7 DAY
SETTINGS old_parts_lifetime = 30;

CREATE TABLE IF NOT EXISTS silence_rows
(city String, codebook UInt32, level String, subject UInt32, until Int64, version UInt64)
ENGINE = ReplacingMergeTree(version) ORDER BY (city, codebook, level, subject)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS outbox_rows
(
    receiver String,  -- a hash of its URL
    id String,
    alerts Array(String),
    state String,
    payload String,
    queued_at Int64,
    tries UInt32,
    next_try Int64,
    sent Bool,
    version UInt64
)
ENGINE = ReplacingMergeTree(version) ORDER BY (receiver, id)
SETTINGS old_parts_lifetime = 30,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;
