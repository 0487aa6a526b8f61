package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("pbud")
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "A power limit for some nodes, or for each rack of them. It spans monitors, and only observes unless it has a taint.")
@AdditionalPrinterColumn(name = "State", jsonPath = ".status.state")
@AdditionalPrinterColumn(name = "Watts", jsonPath = ".status.watts", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Limit", jsonPath = ".status.limitWatts", type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(
        name = "Headroom",
        jsonPath = ".status.headroomWatts",
        type = AdditionalPrinterColumn.Type.INTEGER)
@AdditionalPrinterColumn(name = "Worst", jsonPath = ".status.worstGroup")
@AdditionalPrinterColumn(name = "Updated", jsonPath = ".status.updateTime", type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
        name = "Age",
        jsonPath = ".metadata.creationTimestamp",
        type = AdditionalPrinterColumn.Type.DATE)
@AdditionalPrinterColumn(
        name = "Message",
        jsonPath = ".status.conditions[?(@.type==\"WithinBudget\")].message",
        priority = 1)
public class PowerBudget extends PowermonResource<PowerBudgetSpec, PowerBudgetStatus> {}
