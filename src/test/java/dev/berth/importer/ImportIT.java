package dev.berth.importer;

import dev.berth.cluster.Cluster;
import dev.berth.cluster.RealCluster;
import org.junit.jupiter.api.Test;

@RealCluster
class ImportIT {
  private static final String NAMESPACES = "--namespaces=deploy/examples/import/namespaces.yaml";

  @Test
  void theApiServerAcceptsWhatTheGuidesImport(Cluster cluster) {
    String site = "--site=deploy/examples/import/yarn-site.xml";
    Imported.by("yarn", "deploy/examples/import/capacity-scheduler.xml", site, NAMESPACES)
        .dryRunOn(cluster);
    Imported.by("storm", "deploy/examples/import/storm.yaml", NAMESPACES).dryRunOn(cluster);
  }
}
