// Cases arrive as lists, maps, texts and numbers, and become whatever types the method takes.
class GraspValues {
    static Object as(java.lang.reflect.Type type, Object value) {
        java.lang.reflect.Type[] inner = {Object.class, Object.class};
        if (type instanceof java.lang.reflect.ParameterizedType) {
            inner = ((java.lang.reflect.ParameterizedType) type).getActualTypeArguments();
            type = ((java.lang.reflect.ParameterizedType) type).getRawType();
        }
        Class<?> kind = type instanceof Class ? (Class<?>) type : Object.class;
        if (value instanceof Object[] && kind.isArray()) {
            Object[] parts = (Object[]) value;
            Object array = java.lang.reflect.Array.newInstance(kind.getComponentType(), parts.length);
            for (int at = 0; at < parts.length; at++) {
                java.lang.reflect.Array.set(array, at, as(kind.getComponentType(), parts[at]));
            }
            return array;
        }
        if (value instanceof Object[]) {
            Collection<Object> list = Set.class.isAssignableFrom(kind) ? new LinkedHashSet<>() : new ArrayList<>();
            for (Object part : (Object[]) value) list.add(as(inner[0], part));
            return list;
        }
        if (value instanceof Map) {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                map.put(as(inner[0], field.getKey()), as(inner[1], field.getValue()));
            }
            return map;
        }
        String text = String.valueOf(value);
        if (value == null || kind == String.class) return value;
        if (kind == char.class || kind == Character.class) return text.charAt(0);
        if (kind == int.class || kind == Integer.class) return Integer.valueOf(text);
        if (kind == long.class || kind == Long.class) return Long.valueOf(text);
        if (kind == double.class || kind == Double.class) return Double.valueOf(text.replace("\u221e", "Infinity"));
        return kind == BigInteger.class ? new BigInteger(text) : value;
    }

    // The cases come on standard input, as words: a list's length, then its values.
    static Object read(java.util.Iterator<String> words) {
        String word = words.next(), rest = word.substring(1);
        switch (word.charAt(0)) {
            case '[':
                Object[] parts = new Object[Integer.parseInt(rest)];
                for (int at = 0; at < parts.length; at++) parts[at] = read(words);
                return parts;
            case '{':
                Map<Object, Object> map = new LinkedHashMap<>();
                for (int left = Integer.parseInt(rest); left > 0; left--) map.put(read(words), read(words));
                return map;
            case 's':
                return new String(Base64.getDecoder().decode(rest), java.nio.charset.StandardCharsets.UTF_8);
            case 't':
            case 'f':
                return Boolean.valueOf(word);
            default:
                return word.equals("null") ? null : new BigDecimal(word);
        }
    }

    static String json(Object value) {
        List<String> parts = new ArrayList<>();
        if (value instanceof Map) {
            ((Map<?, ?>) value).forEach((key, part) -> parts.add(json(String.valueOf(key)) + ":" + json(part)));
            return "{" + String.join(",", parts) + "}";
        } else if (value instanceof Iterable) {
            for (Object part : (Iterable<?>) value) parts.add(json(part));
        } else if (value != null && value.getClass().isArray()) {
            for (int at = 0; at < java.lang.reflect.Array.getLength(value); at++) {
                parts.add(json(java.lang.reflect.Array.get(value, at)));
            }
        } else if (value instanceof Double && ((Double) value).isInfinite()) {
            return json((Double) value > 0 ? "\u221e" : "-\u221e");
        } else if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        } else {
            for (char letter : value.toString().toCharArray()) parts.add(String.format("\\u%04x", (int) letter));
            return "\"" + String.join("", parts) + "\"";
        }
        return "[" + String.join(",", parts) + "]";
    }
}
