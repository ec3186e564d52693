import java.lang.management.ManagementFactory;
import java.nio.file.*;
import java.util.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.monitor.*;
import org.apache.lucene.queryparser.classic.QueryParser;

/**
 * Takes a file of queries and one of articles (title, tab, text). Prints the CPU seconds and the
 * matches for one article, at the batch size that suits Monitor best. Only the matching thread is
 * timed, after a round to warm up, so compiling and collecting garbage are free.
 */
public class Peer {
  public static void main(String[] files) throws Exception {
    Analyzer analyzer = new EnglishAnalyzer(CharArraySet.EMPTY_SET);
    QueryParser parser = new QueryParser("text", analyzer);
    parser.setDefaultOperator(QueryParser.Operator.AND);
    List<MonitorQuery> queries = new ArrayList<>();
    for (String query : Files.readAllLines(Path.of(files[0]))) {
      queries.add(new MonitorQuery("w" + queries.size(), parser.parse(query)));
    }
    Document[] articles =
        Files.readAllLines(Path.of(files[1])).stream().map(Peer::article).toArray(Document[]::new);

    try (Monitor monitor = new Monitor(analyzer, new TermFilteredPresearcher())) {
      monitor.register(queries);
      var clock = ManagementFactory.getThreadMXBean();
      long best = Long.MAX_VALUE, matches = match(monitor, articles, 10);
      for (int batch : new int[] {1, 100, 1000}) {
        long started = clock.getCurrentThreadCpuTime();
        match(monitor, articles, batch);
        best = Math.min(best, clock.getCurrentThreadCpuTime() - started);
      }
      System.out.println(best / 1e9 / articles.length + " " + 1.0 * matches / articles.length);
    }
  }

  static Document article(String line) {
    Document document = new Document();
    document.add(new TextField("title", line.split("\t", 2)[0], Field.Store.NO));
    document.add(new TextField("text", line, Field.Store.NO));
    return document;
  }

  static long match(Monitor monitor, Document[] articles, int batch) throws Exception {
    long matches = 0;
    for (int start = 0; start < articles.length; start += batch) {
      Document[] some = Arrays.copyOfRange(articles, start, Math.min(start + batch, articles.length));
      var found = monitor.match(some, QueryMatch.SIMPLE_MATCHER);
      for (int each = 0; each < some.length; each++) matches += found.getMatchCount(each);
    }
    return matches;
  }
}
