package io.powermon.api;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import io.fabric8.crd.generator.annotation.AdditionalPrinterColumn;
import io.fabric8.kubernetes.model.annotation.Categories;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.ShortNames;
import io.fabric8.kubernetes.model.annotation.Version;

@Group(Api.GROUP)
@Version(Api.VERSION)
@ShortNames("erec")
@Categories(Api.CATEGORY)
@JsonClassDescription(
        "Accounted energy on its way from the node of the same name to the ledger. The agent writes it, and only with accounting on.")
@AdditionalPrinterColumn(name = "Epoch", jsonPath = ".spec.epoch")
@AdditionalPrinterColumn(name = "From", jsonPath = ".spec.periods[0].startTime")
public class EnergyRecord extends PowermonResource<EnergyRecordSpec, Void> {}
