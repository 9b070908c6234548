package dev.berth.importer;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import org.junit.jupiter.api.Test;

@RealCluster
class ImportIT {
  private static final String NAMESPACES = "--namespaces=docs/import/namespaces.yaml";

  @Test
  void theApiServerAcceptsWhatTheGuidesImport(Cluster cluster) {
    String site = "--site=docs/import/yarn-site.xml";
    Imported.by("yarn", "docs/import/capacity-scheduler.xml", site, NAMESPACES).dryRunOn(cluster);
    Imported.by("storm", "docs/import/storm.yaml", NAMESPACES).dryRunOn(cluster);
  }
}
