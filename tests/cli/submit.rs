//! `mr submit` against a stand-in for the cluster's client.
