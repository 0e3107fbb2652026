<output>BGP is not running</output>
