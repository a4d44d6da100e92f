#include <map>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

namespace grasp {
template <class T, class = void> constexpr bool is_tuple = false;
template <class T> constexpr bool is_tuple<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;
template <class T, class = void> constexpr bool is_map = false;
template <class T> constexpr bool is_map<T, std::void_t<typename T::mapped_type>> = true;

static char *rest;

static std::string word() {
    size_t length = 0;
    if (*rest == 's') {
        length = strtoul(rest + 1, &rest, 10);
        rest++;
    } else {
        while (rest[length] != ' ') length++;
    }
    rest += length + 1;
    return std::string(rest - length - 1, length);
}

template <class T> void read(T &value) {
    std::string first = word();
    if constexpr (std::is_same_v<T, std::string>) {
        value = first;
    } else if constexpr (std::is_same_v<T, char>) {
        value = first[0];
    } else if constexpr (std::is_arithmetic_v<T>) {
        value = (T)strtold(first == "∞" ? "inf" : first.c_str(), nullptr);
    } else if constexpr (is_tuple<T>) {
        if (std::stoul(first) != std::tuple_size<T>::value) abort();
        std::apply([](auto &...parts) { (grasp::read(parts), ...); }, value);
    } else if constexpr (is_map<T>) {
        for (int left = std::stoi(first); left > 0; left--) {
            typename T::key_type key{};
            grasp::read(key);
            grasp::read(value[key]);
        }
    } else {
        for (int left = std::stoi(first); left > 0; left--) {
            typename T::value_type part{};
            grasp::read(part);
            value.insert(value.end(), part);
        }
    }
}

template <class T> void write(const T &value) {
    const char *comma = "";
    auto write_part = [&](const auto &part) { printf("%s", comma), comma = ",", grasp::write(part); };
    if constexpr (std::is_same_v<T, std::string>) {
        putchar('"');
        for (char letter : value) printf(letter == '"' || letter == '\\' || (letter >= 0 && letter < ' ') ? "\\u%04x" : "%c", letter);
        putchar('"');
    } else if constexpr (std::is_same_v<T, char>) {
        grasp::write(std::string(1, value));
    } else if constexpr (std::is_arithmetic_v<T>) {
        if (__builtin_isinf((long double)value)) printf(value > 0 ? "\"∞\"" : "\"-∞\"");
        else printf("%.20Lg", (long double)value);
    } else if constexpr (is_map<T>) {
        printf("{");
        for (const auto &[key, part] : value) {
            if constexpr (std::is_same_v<typename T::key_type, int>) write_part(std::to_string(key));
            else write_part(key);
            printf(":"), grasp::write(part);
        }
        printf("}");
    } else {
        printf("[");
        if constexpr (is_tuple<T>) std::apply([&](const auto &...parts) { (write_part(parts), ...); }, value);
        else for (const typename T::value_type &part : value) write_part(part);
        printf("]");
    }
}

/* A function that gives nothing is taken to change its first argument. */
template <class Result, class... Arguments, class Function> void run(Function function, const char *flattened) {
    std::tuple<std::decay_t<Arguments>...> arguments;
    rest = (char *)flattened;
    grasp::read(arguments);
    auto report = [](const auto &value) { printf("\n" GRASP_MARK " value "), grasp::write(value); };
    if constexpr (std::is_void_v<Result>) std::apply(function, arguments), report(std::get<0>(arguments));
    else report(std::apply(function, arguments));
}

template <class Owner, class Result, class... Arguments> void call(Result (*function)(Arguments...), const char *flattened) {
    run<Result, Arguments...>(function, flattened);
}

template <class Owner, class Result, class... Arguments> void call(Result (Owner::*method)(Arguments...), const char *flattened) {
    run<Result, Arguments...>([=](auto &...arguments) { return (Owner().*method)(arguments...); }, flattened);
}
}
