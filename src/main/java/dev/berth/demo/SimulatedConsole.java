package dev.berth.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.berth.web.api.Reader;
import io.quarkus.arc.Unremovable;
import io.quarkus.runtime.Quarkus;
import io.quarkus.runtime.QuarkusApplication;
import jakarta.inject.Singleton;
import java.io.PrintWriter;
import org.eclipse.microprofile.config.ConfigProvider;

/** Tells the story on the simulator, and then serves the cluster as the story has left it. */
@Singleton
@Unremovable
public final class SimulatedConsole implements QuarkusApplication {
  private final Reader reader;

  SimulatedConsole(Reader reader) {
    this.reader = reader;
  }

  @Override
  public int run(String... args) {
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    SimulatedStage stage = new SimulatedStage();
    Story.tell(stage, out);
    reader.serve(stage);
    int port = ConfigProvider.getConfig().getValue("quarkus.http.port", int.class);
    out.printf(
        """

        The console is at http://127.0.0.1:%1$s/
        It shows the story's end until you press Ctrl-C. In another terminal:
          bin/berth queues --server http://127.0.0.1:%1$s
          bin/berth usage --server http://127.0.0.1:%1$s
          bin/berth why job/evaluate -n vision --server http://127.0.0.1:%1$s
          bin/berth why %2$s -n vision --server http://127.0.0.1:%1$s

        """,
        port, stage.firstVictim());
    Quarkus.waitForExit();
    return 0;
  }
}
