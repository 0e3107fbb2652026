// The bundler gathers every imported stylesheet into one.
declare module "*.css";
