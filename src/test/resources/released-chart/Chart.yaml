apiVersion: v2
name: berth
version: 0.1.0
