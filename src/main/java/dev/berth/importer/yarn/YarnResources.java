package dev.berth.importer.yarn;

import dev.berth.importer.Import;
import dev.berth.importer.Names;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** The resources beside cpu and memory of which YARN's percentages and weights give shares. */
final class YarnResources {
  private static final String TYPES = "yarn.resource-types";

  private YarnResources() {}

  /** By their names in Kubernetes. One that is missed here has no maximum in any queue. */
  static Set<String> shared(Collection<String> askedFor, Settings settings, Import result) {
    Set<String> resources = new TreeSet<>(askedFor);
    for (String type : settings.use(TYPES).map(Setting::items).orElse(List.of())) {
      Capacity.resourceCalled(type)
          .ifPresentOrElse(
              resources::add, () -> result.leaveOut(TYPES + ": " + type, Names.NO_SUCH_RESOURCE));
    }
    boolean countedAll =
        settings
            .peek(Settings.PREFIX + "resource-calculator")
            .filter(calculator -> calculator.text().endsWith("DominantResourceCalculator"))
            .isPresent();
    if (countedAll && resources.isEmpty()) {
      result.note(
          "If resource-types.xml names devices, add each as in --resource nvidia.com/gpu."
              + " Otherwise percentages and weights neither guarantee nor limit them");
    }
    return resources;
  }
}
