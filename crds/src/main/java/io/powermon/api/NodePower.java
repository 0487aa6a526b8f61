package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.crd.generator.annotation.AdditionalSelectableField;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("npow")
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "The power and energy of the node of the same name. The operator creates it, and the Node owns it. It carries those of the Node's labels that monitors and budgets use.")
@AdditionalPrinterColumn(name = "Monitor", jsonPath = ".spec.monitor")
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.state")
@AdditionalPrinterColumn(name = "Watts", jsonPath = ".status.watts", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Avg", jsonPath = ".status.averageWatts", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Source", jsonPath = ".status.source")
@AdditionalPrinterColumn(name = "Scope", jsonPath = ".status.scope")
@AdditionalPrinterColumn(
        name = "Handles",
        jsonPath = ".status.handles.device",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Updated", jsonPath = ".status.reportTime", type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
        name = "GPU-Watts",
        jsonPath = ".status.gpuWatts",
        type = AdditionalPrinterColumn.Type.INTEGER,
        priority = 1)
@AdditionalPrinterColumn(name = "GPUs", jsonPath = ".status.gpusMeasured", priority = 1)
@AdditionalPrinterColumn(name = "Meter", jsonPath = ".status.meter.state", priority = 1)
@AdditionalPrinterColumn(
        name = "Meter-Watts",
        jsonPath = ".status.meter.watts",
        type = AdditionalPrinterColumn.Type.INTEGER,
        priority = 1)
@AdditionalPrinterColumn(name = "Reason", jsonPath = ".status.reason", priority = 1)
@AdditionalSelectableField(jsonPath = ".spec.monitor")
@AdditionalSelectableField(jsonPath = ".status.state")
@AdditionalSelectableField(jsonPath = ".status.scope")
public class NodePower extends PowermonResource<NodePowerSpec, NodePowerStatus> {}
