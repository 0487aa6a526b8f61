# The PDU families, in the order in which Auto tries them. "Adding a profile" in docs/internals/polling.md explains the keys.

- name: Apc
  power: {column: 1.3.6.1.4.1.318.1.1.26.4.3.1.5, scale: 10}
  energy: {column: 1.3.6.1.4.1.318.1.1.26.4.3.1.9, scale: 100}

- name: ApcLegacy
  power: {column: 1.3.6.1.4.1.318.1.1.12.1.16}
  # Set only on models that measure amps alone.
  assumedVolts: 1.3.6.1.4.1.318.1.1.12.1.15.0

- name: Raritan
  power: {column: 1.3.6.1.4.1.13742.6.5.2.3.1.4, sensor: 5}
  energy: {column: 1.3.6.1.4.1.13742.6.5.2.3.1.4, sensor: 8}
  decimals: 1.3.6.1.4.1.13742.6.3.3.4.1.7
  # An unavailable sensor reads 0.
  state: 1.3.6.1.4.1.13742.6.5.2.3.1.3

- name: Eaton
  power: {column: 1.3.6.1.4.1.534.6.6.7.3.5.1.4}
  energy: {column: 1.3.6.1.4.1.534.6.6.7.3.5.1.5}

- name: Sentry4
  power: {column: 1.3.6.1.4.1.1718.4.1.3.3.1.3}
  energy: {column: 1.3.6.1.4.1.1718.4.1.3.3.1.10, scale: 100}

- name: Sentry3
  power: {column: 1.3.6.1.4.1.1718.3.2.2.1.12}
  energy: {column: 1.3.6.1.4.1.1718.3.2.2.1.16, scale: 100}
  # A three-phase unit lists its neutral as a feed. That reads -1, so it cannot enter a sum unnoticed.
  skip: {column: 1.3.6.1.4.1.1718.3.2.2.1.3, matches: '.*_Neutral', optional: true}

- name: Geist
  power: {column: 1.3.6.1.4.1.21239.5.2.3.1.1.9}
  energy: {column: 1.3.6.1.4.1.21239.5.2.3.1.1.12}

- name: Liebert
  power: {column: 1.3.6.1.4.1.476.1.42.3.8.30.20.1.65}
  energy: {column: 1.3.6.1.4.1.476.1.42.3.8.30.20.1.50, scale: 100}

- name: ApcCpdu
  power: {column: 1.3.6.1.4.1.318.1.1.32.2.4.1.4}

- name: CyberPower
  power: {column: 1.3.6.1.4.1.3808.1.1.3.2.3.1.1.7}
  energy: {column: 1.3.6.1.4.1.3808.1.1.3.2.3.1.1.10, scale: 100}
  # The table lists the phases, with the bank number 0, and then the banks that they feed.
  skip: {column: 1.3.6.1.4.1.3808.1.1.3.2.3.1.1.5, matches: '[1-9]\d*'}

- name: Enlogic
  power: {column: 1.3.6.1.4.1.38446.1.2.4.1.4}

- name: HpeG2
  power: {column: 1.3.6.1.4.1.232.165.11.2.1.1.5}

- name: Panduit
  power: {column: 1.3.6.1.4.1.19536.10.1.2.1.1.5}
