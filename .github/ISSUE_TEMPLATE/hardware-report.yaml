name: Hardware report
description: A figure is wrong or missing on your machine, or you have checked that it is right
body:
  - type: input
    id: machine
    attributes:
      label: Machine
      description: The maker and model, and the firmware version of its BMC or PDU.
      placeholder: Dell PowerEdge R740, iDRAC 7.00
    validations:
      required: true
  - type: textarea
    id: capture
    attributes:
      label: Capture
      description: |
        Run one of these while the load is steady, and drag the file here. It holds no credential, serial number, UUID,
        address or host name. "Captures" in docs/reference/hardware.md says what it does hold.

            kubectl -n powermon-system exec POD -- powermon-agent capture >capture.json
            powermon-meter capture --redfish HOST --credentials DIR >capture.json
            powermon-meter capture --snmp HOST --credentials DIR >capture.json
    validations:
      required: true
  - type: input
    id: watts
    attributes:
      label: True watts
      description: What the machine drew during the capture, and how you know.
      placeholder: 312 W, on the outlets of its PDU
  - type: textarea
    id: problem
    attributes:
      label: What powermon showed
  - type: checkboxes
    id: licence
    attributes:
      label: Regression test
      options:
        - label: The project may keep this capture as a test, under Apache-2.0.
