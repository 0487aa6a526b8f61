apiVersion: v2
name: powermon
description: Cluster power monitoring from IPMI and RAPL
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.30.0-0"
keywords: [power, energy, ipmi, rapl]
