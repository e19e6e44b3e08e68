#!/bin/sh
# How often is a word of each length used, on average? The arguments go to the second job, which
# goes wrong with `-combiner mean.py`.
set -e
hadoop fs -rm -r -f words counts means
hadoop fs -put words.txt words
mapred streaming -files count_words.py,sum.py -input words -output counts -mapper count_words.py -reducer sum.py
mapred streaming -files by_length.py,mean.py -input counts -output means -mapper by_length.py -reducer mean.py "$@"
hadoop fs -cat 'means/part-*'
