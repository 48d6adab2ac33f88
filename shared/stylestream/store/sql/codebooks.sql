SELECT
    codebook,
    multiIf(
        name != '', 'imported',
        codebook = (SELECT codebook FROM own_codebook), 'shown',
        codebook = (SELECT any(value) FROM setting_rows FINAL WHERE name = 'next_codebook'),
            'being promoted',
        'spare'
    ) AS state,
    if(codebook = 1, 'starter', name) AS label,
    codewords,
    novel
FROM (SELECT codebook, count() AS codewords, countIf(found_at > 0) AS novel FROM codeword_rows FINAL GROUP BY codebook) AS sizes
LEFT JOIN codebook_names USING codebook
ORDER BY codebook
