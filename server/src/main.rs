fn main() -> std::process::ExitCode {
    grasp::main()
}
