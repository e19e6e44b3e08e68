import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/**
 * Reads lines that hold a pattern and its texts, in hexadecimal UTF-8 with commas between. Prints a line of JSON for
 * each: null for a bad pattern, or else for each text its matches, and for each match its groups.
 */
public final class FindMatches {
    private FindMatches() {}

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII));
        PrintWriter out = new PrintWriter(System.out);
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            out.println(answer(line.split(",", -1)));
        }
        out.flush();
    }

    private static String answer(String[] fields) {
        try {
            Pattern pattern = Pattern.compile(decode(fields[0]));
            StringJoiner texts = list();
            for (int i = 1; i < fields.length; i++) {
                texts.add(matches(pattern.matcher(decode(fields[i]))));
            }
            return texts.toString();
        } catch (PatternSyntaxException e) {
            return "null";
        } catch (RuntimeException | StackOverflowError e) {
            return "\"crashed\"";
        }
    }

    private static String matches(Matcher matcher) {
        StringJoiner matches = list();
        while (matcher.find()) {
            StringJoiner groups = list();
            for (int group = 0; group <= matcher.groupCount(); group++) {
                groups.add(json(matcher.group(group)));
            }
            matches.add(groups.toString());
        }
        return matches.toString();
    }

    private static StringJoiner list() {
        return new StringJoiner(",", "[", "]");
    }

    private static String decode(String hex) {
        return new String(HexFormat.of().parseHex(hex), StandardCharsets.UTF_8);
    }

    private static String json(String text) {
        if (text == null) {
            return "null";
        }
        // The trip through UTF-8 turns half a surrogate pair into "?", as Hadoop's Text does.
        String written = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
        StringBuilder json = new StringBuilder("\"");
        for (char unit : written.toCharArray()) {
            json.append("\\u").append(HexFormat.of().toHexDigits(unit));
        }
        return json.append('"').toString();
    }
}
